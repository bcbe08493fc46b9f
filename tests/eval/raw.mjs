// Loads `import text from "./file?raw"` as the bundler and vitest do, so that tsx can run the sandbox's source.
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register(import.meta.url);

export function resolve(specifier, context, next) {
  if (!specifier.endsWith("?raw")) return next(specifier, context);
  const source = `export default ${JSON.stringify(readFileSync(new URL(specifier, context.parentURL), "utf8"))}`;
  return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
}
