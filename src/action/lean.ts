import { setFlagsFromString } from "node:v8";
import { z } from "zod";

/** Settings for a job that mostly waits. They must be made before the rest of it is loaded. */
export function runLean(): void {
  setFlagsFromString("--optimize-for-size --semi-space-growth-factor=1");
  // Each of V8's compilers costs memory, so hot code gets only one: Liftoff for parsers, and Maglev where Node has it.
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up --no-sparkplug");
  if (Reflect.get(process.config.variables, "v8_enable_maglev")) setFlagsFromString("--no-opt");
  // Too few values are checked for a compiled schema to repay its compiling.
  z.config({ jitless: true });
}
