// Loads `import text from "./file?raw"` as the bundler and vitest do, so that tsx can run the sandbox's source.
import { readFileSync } from "node:fs";
import module from "node:module";
import { isMainThread } from "node:worker_threads";

// Where Node has hooks of the newer kind, tsx uses them, and they come before all of the older kind.
if (isMainThread && module.registerHooks) module.registerHooks({ resolve });
else if (isMainThread) module.register(import.meta.url);

export function resolve(specifier, context, next) {
  if (!specifier.endsWith("?raw")) return next(specifier, context);
  const source = `export default ${JSON.stringify(readFileSync(new URL(specifier, context.parentURL), "utf8"))}`;
  return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
}
