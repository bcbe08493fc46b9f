import { setFlagsFromString } from "node:v8";
import { z } from "zod";

/** Settings for a job that mostly waits. They must be made before the rest of it is loaded. */
export function runLean(): void {
  // Node's compiled copy of fetch is valid only under the flags that it started with, so that is loaded first.
  Reflect.get(globalThis, "Response");
  // V8 keeps little room for new objects, and does not optimise fetch's HTTP parser.
  setFlagsFromString("--semi-space-growth-factor=1 --no-wasm-dynamic-tiering --no-wasm-tier-up");
  // Too few values are checked for a compiled schema to repay its compiling.
  z.config({ jitless: true });
}
