import { setFlagsFromString } from "node:v8";
import { z } from "zod";

/** Settings for a job that mostly waits. They must be made before the rest of it is loaded. */
export function runLean(): void {
  // V8 keeps its heap small, and does not optimise fetch's HTTP parser.
  setFlagsFromString("--optimize-for-size --semi-space-growth-factor=1 --no-wasm-dynamic-tiering --no-wasm-tier-up");
  // Too few values are checked for a compiled schema to repay its compiling.
  z.config({ jitless: true });
}
