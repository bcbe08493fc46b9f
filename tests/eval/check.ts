// Proves that a case is what it says, with no model.
import type { Case, Files } from "./cases.ts";
import { runTests } from "./project.ts";

/** What is wrong with a case. */
export async function checkCase({ set, changed, hidden, fault }: Case): Promise<string[]> {
  const flaws: string[] = [];
  const demand = async (passes: boolean, flaw: string, files: Files, test?: Case["hidden"]) => {
    const { passed, output } = await runTests(files, test);
    if (passed !== passes) flaws.push(`${flaw}\n${output}`);
  };
  await demand(true, "Its own tests fail.", changed);
  if (set !== "tasks" && Boolean(fault) !== Boolean(hidden)) return [...flaws, "A mend and a witness go together."];
  if (hidden) await demand(false, "The hidden test passes already.", changed, hidden);
  if (fault) {
    const mended = { ...fault.mended, [hidden!.file]: hidden!.text };
    await demand(true, "The mended version fails the witness or its own tests.", mended);
  }
  return flaws;
}
