import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "rolldown";
import { settings } from "../../rolldown.config.mjs";
import type { Safeguard } from "./safeguards.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Bundles the simulation with the product's source, less one safeguard if it is given, and lends the bundle's address.
 * In one file, no `import()` waits for the disk, which would let real time into a schedule.
 */
export async function withBundle<T>(without: Safeguard | undefined, use: (url: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(tmpdir(), "pdlc-soak-"));
  const file = path.join(folder, "simulation.mjs");
  let isCut = false;
  const transform = (code: string, id: string) => {
    if (id.includes("/tests/fakes/")) return code.replaceAll("import.meta.url", JSON.stringify(pathToFileURL(id)));
    if (!without || id !== path.join(ROOT, without.file)) return null;
    isCut = code.includes(without.cut[0]);
    return code.replace(...without.cut);
  };
  try {
    await build({
      input: path.join(ROOT, "tests/simulation/schedule.ts"),
      platform: "node",
      logLevel: "silent",
      plugins: [settings.plugins[0], { name: "cut", transform }],
      output: { file, format: "esm", codeSplitting: false },
    });
    if (without && !isCut)
      throw new Error(`${without.file} no longer holds \`${without.cut[0]}\`. Update safeguards.ts.`);
    return await use(pathToFileURL(file).href);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
