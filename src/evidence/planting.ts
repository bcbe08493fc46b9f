import { digest } from "../core/text.ts";
import type { IsApproved } from "../gate/approvals.ts";
import { type ChangedSource, newPragmas } from "../gate/checks/coverage.ts";
import { fateOf, type MutationFacts } from "../gate/checks/mutation.ts";
import type { Classifier } from "../gate/paths.ts";
import type { Results } from "../gate/retirements.ts";
import { type CommandName, hasPassed, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { within } from "../gate/tests/inline.ts";
import type { Change } from "./change.ts";
import type { Lab } from "./lab.ts";
import { planMutants } from "./mutants.ts";
import { relatedTestFiles, type Selection, selectTests } from "./test-files.ts";
import { overwriteInside } from "./tree-files.ts";

interface Planting {
  change: Change;
  paths: Classifier;
  sources: readonly ChangedSource[];
  /** HEAD's green run. */
  run: SuiteRun;
  head: Results;
  /** The tests of the change's flows. */
  flowTests: readonly RanTest[];
  isApproved: IsApproved;
}

/** Mutants that do not compile are replaced by others, up to this many for each one wanted. */
const ATTEMPTS_EACH = 4;
/** A command has hung once it takes this many times its usual time, plus the slack. */
const PATIENCE = 4;
const SLACK_MS = 5000;

/** Plants a sample of faults in the changed lines, one at a time, and sees which the related tests notice. */
export async function plantFaults(lab: Lab, planting: Planting): Promise<MutationFacts> {
  const { change, sources, run, head } = planting;
  const { mutants: sample, mutationSeconds: seconds } = lab.config.gate;
  const facts: MutationFacts = { noticed: 0, survivors: [], untried: 0, seconds };
  const deadline = performance.now() + seconds * 1000;
  const targets = sources.map((source) => {
    const excused = newPragmas(source).flatMap(({ approval, range }) => (planting.isApproved(approval) ? [range] : []));
    return { ...source, lines: new Set(source.lines.filter((line) => !within(excused, line))) };
  });
  // Seeded by the source alone, so that no edit elsewhere draws a new sample.
  const queue = (await planMutants(targets, digest(sources.map(({ text }) => text).join("\0")))).slice(
    0,
    sample * ATTEMPTS_EACH,
  );
  if (queue.length === 0) return facts;

  await lab.show(change.to);
  const patience = (step: CommandName): number =>
    (run.commands.find(({ name }) => name === step)?.ms ?? 0) * PATIENCE + SLACK_MS;
  const attempt = ({ steps, testFiles }: Selection): Promise<SuiteRun> =>
    lab.run({
      steps: ["build", ...steps],
      testFiles,
      stopsAfter: (step) => step === "build",
      timeoutMs: (step) => Math.max(1, Math.min(patience(step), deadline - performance.now())),
    });
  const rounds = await chooseRounds(lab, planting, attempt);
  const { dir } = lab.workspace.worktree;
  for (const [index, { file, line, description, text }] of queue.entries()) {
    const wanted = sample - facts.noticed - facts.survivors.length;
    if (wanted === 0) break;
    let fate: ReturnType<typeof fateOf> = (await overwriteInside(dir, file, text)) ? "survived" : "void";
    for (const { selection, control } of rounds) {
      if (fate === "survived" && performance.now() < deadline)
        fate = fateOf(await attempt(selection), control, head.locator);
    }
    await overwriteInside(dir, file, sources.find(({ path }) => path === file)?.text ?? "");
    if (performance.now() >= deadline) return { ...facts, untried: Math.min(wanted, queue.length - index) };
    if (fate === "noticed") facts.noticed++;
    if (fate === "survived") facts.survivors.push({ text: `No test notices this fault: ${description}`, file, line });
  }
  return facts;
}

/** What to run against each mutant, the quickest first, each with its results on the unharmed code. */
async function chooseRounds(
  lab: Lab,
  { change, paths, sources, head, flowTests }: Planting,
  attempt: (selection: Selection) => Promise<SuiteRun>,
): Promise<{ selection: Selection; control: readonly RanTest[] }[]> {
  const unit = head.tests.filter(({ e2e }) => !e2e);
  let first: { selection: Selection; control: readonly RanTest[] } = { selection: { steps: ["test"] }, control: unit };
  if (lab.config.commands.testFiles) {
    const changed = [
      ...sources.map(({ path }) => path),
      ...[...change.touched].filter((file) => paths.roleOf(file) === "test"),
    ];
    const related = new Set(await relatedTestFiles(change.head, changed, paths, head.locator));
    const tests = unit.filter((test) => head.locator.filesOf(test).some((file) => related.has(file)));
    const selection = selectTests([...tests, ...flowTests.filter(({ e2e }) => !e2e)], head.locator);
    const control = selection.testFiles?.length ? (await attempt(selection)).tests : undefined;
    if (control?.some(hasPassed)) first = { selection, control };
  }
  const endToEnd = { selection: { steps: ["e2e" as const] }, control: head.tests.filter(({ e2e }) => e2e) };
  return flowTests.some(({ e2e }) => e2e) ? [first, endToEnd] : [first];
}
