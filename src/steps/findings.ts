import type { CriticResult } from "../agents/roles/critics.ts";
import { clipMiddle } from "../core/text.ts";
import { tryFailingTest } from "../evidence/related.ts";
import { classifier } from "../gate/paths.ts";
import type { CheckedFinding } from "../run/outcomes.ts";
import type { Finding } from "../run/state.ts";
import { citationFault, citesSame, holdsQuote } from "./citations.ts";
import type { StepContext } from "./context.ts";

type Claimed = CriticResult["findings"][number];

export interface Examined {
  kept: Omit<CheckedFinding, "inDiff">[];
  /** One line for each finding that does not hold as it is given. */
  complaints: string[];
  dropped: number;
}

/** The findings that were dismissed or overruled, and whose lines have not changed since. */
export async function settledFindings({ state, repository, head }: StepContext): Promise<Finding[]> {
  const settled = state.findings.filter(({ status }) => status === "dismissed" || status === "overruled");
  const texts = await repository.readFiles(
    head,
    settled.map(({ file }) => file),
  );
  return settled.filter(({ file, quote }) => holdsQuote(texts.get(file), quote));
}

/** Compares each finding's quote with the reviewed commit, and runs the test that it brings. */
export async function examine(claimed: readonly Claimed[], context: StepContext, mayRun: boolean): Promise<Examined> {
  const { repository, head } = context;
  const texts = await repository.readFiles(
    head,
    claimed.map(({ file }) => file),
  );
  const dismissed = (await settledFindings(context)).filter(({ status }) => status === "dismissed");
  const examined: Examined = { kept: [], complaints: [], dropped: 0 };
  for (const { test, ...finding } of claimed) {
    const mismatch = citationFault(finding, texts.get(finding.file));
    if (!mismatch && dismissed.some((old) => citesSame(old, finding))) continue;
    const trial =
      !mismatch && test && mayRun && finding.severity === "blocking" ? await tryTest(test, context) : undefined;
    const fault = mismatch ?? trial?.complaint;
    if (fault) examined.complaints.push(`"${finding.title}": ${fault}`);
    if (mismatch || trial?.outcome === "passes") examined.dropped += 1;
    else examined.kept.push(trial?.outcome === "fails" ? { ...finding, test } : finding);
  }
  return examined;
}

/** In a workspace of its own, so that nothing the critic did in its own can make the test fail. */
async function tryTest(
  { file, content }: NonNullable<Claimed["test"]>,
  context: StepContext,
): Promise<{ outcome: string; complaint?: string }> {
  const { config, repository, head, workshop, signal } = context;
  const isPlain = /^[\w@][\w@.-]*(\/[\w@][\w@.-]*)*$/.test(file);
  if (!isPlain || !classifier(config).isTest(file) || (await repository.readFile(head, file)) !== undefined) {
    return {
      outcome: "broken",
      complaint: `Its test must be a new file among the project's tests, which ${file} is not.`,
    };
  }
  const commit = await repository.commitEdits(head, { [file]: content }, "Try a critic's test");
  const { outcome, report } = await workshop.ready(context, commit, (workspace) =>
    tryFailingTest(workspace, config, file, signal),
  );
  if (outcome === "fails") return { outcome };
  return {
    outcome,
    complaint:
      outcome === "passes"
        ? "Its test passes, so the fault is not as you say."
        : `Its test does not run:\n${clipMiddle(report, 1500)}`,
  };
}
