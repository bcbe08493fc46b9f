import { messageOf } from "../core/errors.ts";
import { type Image, imageOf } from "../core/image.ts";
import { LIMITS } from "../core/limits.ts";
import type { Origin } from "../run/events.ts";
import type { GitHub } from "./client.ts";

const REDIRECTS = 3;
const TIMEOUT_MS = 30_000;

/** The images in the issue, from GitHub's own hosts only. A private one is reachable only by the signed address in its HTML. */
export async function screenshots(github: GitHub, origin: Origin): Promise<{ images: Image[]; notes: string[] }> {
  if (!/!\[|<img\b/i.test(origin.body)) return { images: [], notes: [] };
  const { data } = await github.octokit.issues.get({
    ...github.repo,
    issue_number: origin.number,
    mediaType: { format: "full" },
  });
  if ((data.body ?? "") !== origin.body)
    return { images: [], notes: ["The issue was edited after the run began, so its screenshots were left out."] };
  const addresses = [...(data.body_html ?? "").matchAll(/<img\b[^>]*?\ssrc="([^"]+)"/gi)].map(([, src = ""]) =>
    src.replaceAll("&amp;", "&"),
  );
  const downloads = await Promise.all(
    addresses
      .slice(0, LIMITS.screenshots)
      .map((address, index) =>
        download(github, address).catch(
          (error: unknown) => `Screenshot ${index + 1} was left out: ${messageOf(error)}.`,
        ),
      ),
  );
  let room: number = LIMITS.allImagesBytes;
  const results = downloads.map((one, index) =>
    typeof one === "string" || (room -= one.image.length) >= 0
      ? one
      : `Screenshot ${index + 1} was left out: together they are larger than ${LIMITS.allImagesBytes} bytes.`,
  );
  return {
    images: results.filter((result) => typeof result !== "string"),
    notes: [
      ...results.filter((result) => typeof result === "string"),
      ...(addresses.length > LIMITS.screenshots ? [`Only the first ${LIMITS.screenshots} screenshots were read.`] : []),
    ],
  };
}

async function download(github: GitHub, address: string, redirects: number = REDIRECTS): Promise<Image> {
  const url = new URL(address, github.serverUrl);
  if (!isGitHubs(github, url)) throw new Error("it is not stored on GitHub");
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
  const location = response.headers.get("location");
  if (location && redirects > 0) return download(github, new URL(location, url).href, redirects - 1);
  if (!response.ok || !response.body) throw new Error(`it could not be fetched (${response.status})`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > LIMITS.imageBytes) throw new Error(`it is larger than ${LIMITS.imageBytes} bytes`);
    chunks.push(chunk);
  }
  const image = imageOf(Buffer.concat(chunks));
  if (!image) throw new Error("it is not a PNG, JPEG, GIF or WebP image");
  return image;
}

function isGitHubs({ serverUrl }: GitHub, url: URL): boolean {
  const server = new URL(serverUrl);
  const stores = [`.${server.host}`, ".githubusercontent.com"];
  const isAssetBucket = /^github-production-user-asset-\w+\.s3\.amazonaws\.com$/.test(url.host);
  return (
    url.origin === server.origin ||
    (url.protocol === "https:" && (isAssetBucket || stores.some((suffix) => url.host.endsWith(suffix))))
  );
}
