import type { Hub } from "./hub.ts";

const IMAGE = /!\[[^\]\n]*\]\(([^\s)]+)[^)\n]*\)|<img\b[^>]*?\bsrc="([^"]+)"[^>]*>/g;
const SIGNATURE_SECONDS = 300;

function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}

/** An upload gets a signed address. Any other image goes through a proxy, which here serves nothing. */
function imageHtml(hub: Hub, address: string): string {
  const upload = hub.attachments.get(address);
  const source = upload
    ? hub.signedUrl(
        `/private-user-images/1000/1-${address.split("/").at(-1)}.${upload.type.split("/")[1]}`,
        upload,
        SIGNATURE_SECONDS,
      )
    : `${hub.url}/camo/${Buffer.from(address).toString("hex")}`;
  const canonical = upload ? "" : ` data-canonical-src="${escapeHtml(address)}"`;
  const image = `<img src="${escapeHtml(source)}" alt="Image"${canonical} style="max-width: 100%;">`;
  return `<a target="_blank" rel="noopener noreferrer" href="${escapeHtml(source)}">${image}</a>`;
}

/** Gives the forms of `body` that the media type asks for. Of Markdown, only images are rendered. */
export function inMediaType<T extends { body: string | null }>(hub: Hub, accept: string, thing: T): object {
  const form = /\.(full|html)\b/.exec(accept)?.[1];
  if (!form) return thing;
  const parts = thing.body?.split(IMAGE);
  const html = parts
    ?.map((part, index) => (index % 3 === 0 ? escapeHtml(part) : part && imageHtml(hub, part)))
    .join("");
  const body_html = html ? `<p dir="auto">${html}</p>` : null;
  return {
    ...thing,
    body_html,
    ...(form === "full" ? { body_text: thing.body?.replace(IMAGE, "") ?? null } : { body: undefined }),
  };
}
