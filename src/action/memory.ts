import { setFlagsFromString } from "node:v8";

/** For a job that mostly waits: V8 keeps little room for new objects, and does not optimise fetch's HTTP parser. */
export function saveMemory(): void {
  // Node's compiled copy of fetch is valid only under the flags that it started with, so that is loaded first.
  Reflect.get(globalThis, "Response");
  setFlagsFromString("--semi-space-growth-factor=1 --no-wasm-dynamic-tiering --no-wasm-tier-up");
}
