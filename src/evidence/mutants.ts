import { mutantsOf } from "../gate/mutation/mutants.ts";
import { spread } from "../gate/mutation/order.ts";
import type { Mutant } from "../gate/mutation/types.ts";
import { parseSource } from "./syntax-parser.ts";

/** Every fault worth planting on those lines. Any first few are a fair sample, the same for the same seed. */
export async function planMutants(
  files: { path: string; text: string; lines: ReadonlySet<number> }[],
  seed: string,
): Promise<Mutant[]> {
  const mutants: Mutant[][] = [];
  for (const file of files) {
    const tree = file.lines.size > 0 ? await parseSource(file.path, file.text) : undefined;
    if (tree) mutants.push(mutantsOf(tree, file));
  }
  return spread(mutants.flat(), seed);
}
