// A rolldown plugin that writes LICENSES.txt: the licence of every package whose code is in the bundle.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

const PACKAGE = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const NOTICE = /^(licen[cs]e|copying|notice)/i;

// Of every build so far, since they share one folder.
const folders = new Set();

export const licences = {
  name: "licences",
  generateBundle(_options, bundle) {
    const modules = Object.values(bundle).flatMap((file) => file.moduleIds ?? []);
    for (const folder of modules.flatMap((id) => PACKAGE.exec(id)?.[0] ?? [])) folders.add(folder);
    const entries = new Set([...folders].map(entryOf));
    const heading = "pdlc's bundle holds code of these packages. Each parser's licence is beside it, in parsers/.";
    const source = [heading, ...[...entries].sort()].join(`\n\n${"=".repeat(78)}\n\n`);
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: `${source}\n` });
  },
};

function entryOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE.test(entry.name) && !/\.[cm]?[jt]s(on|\.map)?$/.test(entry.name))
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
    .filter((file) => !file.includes("node_modules"))
    .sort()
    .map((file) => readFileSync(path.join(folder, file), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const stated = `By ${author?.name ?? author ?? "its authors"}. It ships no licence file; the terms are at https://spdx.org/licenses/${license}.html`;
  return [
    `${name} ${version}${license ? ` (${license})` : ""}`,
    ...(texts.length > 0 ? new Set(texts) : [stated]),
  ].join("\n\n");
}
