import type { Part } from "../agents/agent.ts";
import { type CriticResult, critic, director } from "../agents/roles/critics.ts";
import { tagged } from "../agents/roles/role.ts";
import { readTools, runTool } from "../agents/tools/index.ts";
import { allSettled } from "../core/promises.ts";
import { groupBy, sum, unique } from "../core/lists.ts";
import { classifier } from "../gate/paths.ts";
import { approvedEquipment, fails, planOf, reviewsOf } from "../run/history.ts";
import { CONTEXT_PATH, recordPathsOf, specNameOf } from "../run/names.ts";
import type { Critique } from "../run/outcomes.ts";
import type { CriticRole, StepOf } from "../run/steps.ts";
import { flowsPath } from "../spec/flows.ts";
import { type Open, onDemand } from "../workspace/on-demand.ts";
import { describeFinding } from "./assignment.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { hunkTest, type Range, unreadFiles } from "./diff.ts";
import { type Examined, examine } from "./findings.ts";
import { fileTexts, houseRules, instructions, layout, productContext, request, specDocuments } from "./pack.ts";
import { specPaths } from "./protected.ts";
import { mayRunCode, roleBrief, scopeText, skepticQuestions } from "./review-brief.ts";
import { codeUnderReview, codeUnderSpec } from "./review-code.ts";
import { basisOf } from "./starting-files.ts";

interface Hearing {
  step: StepOf<"review">;
  context: StepContext;
  pack: Part[];
  shared: Part[];
  questions: string[];
  isInDiff: (file: string, start: number, end: number) => boolean;
}

/** One hearing for each part of the diff; a spec has none, and is heard once. */
interface Material {
  parts: (string | undefined)[];
  around: string[];
}

/** Opposed critics read the same material apart. Their verdicts are whatever their checked findings say. */
export const review: StepRunner<"review"> = async (step, context) => {
  const { state, repository, base, head } = context;
  const isSpec = step.subject === "spec";
  const whole = { from: await repository.mergeBase(base, head), to: head };
  const [{ parts, around }, scope, questions, isInDiff, unread, ...common] = await Promise.all([
    isSpec ? planned(context) : changes(step, whole, context),
    scopeText(context, step),
    skepticQuestions(context, step),
    hunkTest(repository, whole),
    isSpec
      ? undefined
      : unreadFiles(
          repository,
          whole,
          approvedEquipment(state).some(({ dependencies }) => dependencies.length > 0),
        ),
    instructions(context),
    houseRules(context),
    productContext(context),
    request(context),
    state.origin.kind === "pull" ? [] : specDocuments(context, { numbered: isSpec }),
    layout(context),
  ]);
  const shared = lasting(common.flat(), isSpec);
  const heard: Critique[] = [];
  for (const [index, part] of parts.entries()) {
    const name = parts.length > 1 ? `part ${index + 1} of ${parts.length}; others read the rest` : undefined;
    const pack = [...common.flat(), ...(part === undefined ? [] : [tagged("diff", part, name)]), ...around, scope];
    heard.push(...(await hearAll({ step, context, pack, shared, questions: index === 0 ? questions : [], isInDiff })));
  }
  const critiques = [...groupBy(heard, ({ role }) => role)].map(([role, own]) => combined(role, own));
  return { outcome: { kind: "review", commit: head, digest: state.digest ?? "", critiques, unread } };
};

/** Where what the next review has too ends: before the documents that change, and before the diff. */
function lasting(common: readonly Part[], isSpec: boolean): Part[] {
  const changing = isSpec ? /^<file / : /^<file name="[^"\n]*(tasks\.md|\.yml)"|^<layout>/;
  const first = common.findIndex((part) => typeof part === "string" && changing.test(part));
  return [...common.slice(0, first).slice(-1), ...(isSpec ? [] : common.slice(-1))];
}

async function planned(context: StepContext): Promise<Material> {
  const files = planOf(context.state)?.batches.flatMap((batch) => batch.files) ?? [];
  return { parts: [undefined], around: await codeUnderSpec(context, [...files, ...basisOf(context.state)]) };
}

/** The pull request's own changes in the step's ranges, less what the documents above already show. */
async function changes({ ranges, roles }: StepOf<"review">, whole: Range, context: StepContext): Promise<Material> {
  const { state, config, repository, base } = context;
  const drafted = (await repository.readFile(whole.from, CONTEXT_PATH)) === undefined ? [CONTEXT_PATH] : [];
  const shownApart =
    state.origin.kind === "issue"
      ? [...specPaths(state), flowsPath(specNameOf(state)), ...Object.values(recordPathsOf(state)), ...drafted]
      : [];
  // After a force-push the commit that was last reviewed may be gone, and then everything is read again.
  const known = await Promise.all(ranges.map(({ from }) => context.resolve(from)));
  const read = ranges.length > 0 && known.every(Boolean) ? ranges : [whole];
  const ownAt = async (commit: string): Promise<string[]> =>
    (await repository.changedFiles(await repository.mergeBase(base, commit), commit)).map(({ path }) => path);
  const own = new Set((await Promise.all([whole.to, ...read.map(({ from }) => from)].map(ownAt))).flat());
  // Docs are checked against the code that they describe, which is not in their diff.
  const described = roles.includes("docs") ? [...own].filter(classifier(config).isSource) : [];
  const isShown = (file: string): boolean => own.has(file) && !shownApart.includes(file);
  return codeUnderReview(context, read, isShown, [...described, ...basisOf(state)]);
}

/** The first critic starts alone: the others can read its prompt from the cache only once its answer has begun. */
function hearAll(hearing: Hearing): Promise<Critique[]> {
  let release = (): void => {};
  const cached = new Promise<void>((resolve) => {
    release = resolve;
  });
  return allSettled(
    hearing.step.roles.map((role, index) =>
      index === 0 ? hear(hearing, role, undefined, release).finally(release) : hear(hearing, role, cached),
    ),
  );
}

async function hear(
  { step, context, pack, shared, questions: all, isInDiff }: Hearing,
  role: CriticRole,
  turn?: Promise<void>,
  onFirstEvent?: () => void,
): Promise<Critique> {
  const { state, head, workshop } = context;
  const mayRun = mayRunCode(state, step);
  const questions = role === "skeptic" ? all : [];
  const earlier = state.findings.flatMap(({ id, role: raisedBy }) =>
    step.recheck.includes(id) && raisedBy === role ? id : [],
  );
  let examined: Examined = { kept: [], complaints: [], dropped: 0 };
  let sentBack = 0;
  const check = async (result: CriticResult): Promise<string | undefined> => {
    const gap = answerGap(result, questions);
    if (gap) return gap;
    examined = await examine(result.findings, context, mayRun);
    if (examined.complaints.length === 0 || sentBack > 0) return undefined;
    sentBack = examined.dropped || 1;
    return `Correct or withdraw these, and finish again with your whole result. You have one more try.\n${examined.complaints.join("\n")}`;
  };
  const play = async (open: Open): Promise<CriticResult> => {
    await turn;
    const tools = [...readTools(open), ...(mayRun ? [runTool(open, { readOnly: [] })] : [])];
    const brief = roleBrief(context, step, role, questions);
    return context.play(critic, step.subject === "spec" ? "specCritic" : "critic", {
      pack,
      shared,
      brief,
      tools,
      check,
      maxChecks: 4,
      onFirstEvent,
    });
  };
  const result = await (mayRun
    ? onDemand((hold) => workshop.ready(context, head, hold), play)
    : workshop.bare(head, play));
  return {
    role,
    checked: result.checked,
    findings: examined.kept.map((finding) => ({
      ...finding,
      inDiff: isInDiff(finding.file, finding.start, finding.end),
    })),
    stillOpen: earlier.filter((id) => result.stillOpen?.includes(id)),
    dropped: examined.dropped,
    drift: result.drift ?? [],
    answers: questions.flatMap((question, index) => {
      const answer = result.answers?.find((one) => one.question === index + 1);
      return answer ? { question, holds: answer.yes, note: answer.note } : [];
    }),
  };
}

function answerGap(
  { answers = [], findings, stillOpen = [] }: CriticResult,
  questions: readonly string[],
): string | undefined {
  const missing = questions
    .map((_, index) => index + 1)
    .filter((number) => !answers.some(({ question }) => question === number));
  if (missing.length > 0) return `Answer question ${missing.join(", ")} too.`;
  const blocks = stillOpen.length > 0 || findings.some(({ severity }) => severity === "blocking");
  return answers.some(({ yes }) => !yes) && !blocks
    ? "You answered a question with no, so make a blocking finding that shows it."
    : undefined;
}

/** One critic's word on a change that was read in parts. */
function combined(role: CriticRole, parts: readonly Critique[]): Critique {
  return {
    role,
    checked: unique(parts.map(({ checked }) => checked)).join(" "),
    findings: parts.flatMap(({ findings }) => findings),
    stillOpen: unique(parts.flatMap(({ stillOpen }) => stillOpen)),
    dropped: sum(parts.map(({ dropped }) => dropped)),
    drift: parts.flatMap(({ drift }) => drift),
    answers: parts.flatMap(({ answers }) => answers),
  };
}

/** The Director's ruling on a split verdict, with both reports before it. */
export const rule: StepRunner<"rule"> = async ({ subject, findings: ids }, context) => {
  const { state, head, workshop } = context;
  const findings = state.findings.filter(({ id }) => ids.includes(id));
  const passes =
    reviewsOf(state, subject)
      .at(-1)
      ?.outcome.critiques.filter((critique) => !fails(critique)) ?? [];
  const pack = await Promise.all([
    instructions(context),
    houseRules(context),
    specDocuments(context),
    fileTexts(context, head, subject === "spec" ? [] : unique(findings.map(({ file }) => file))),
  ]);
  const brief = [
    ...passes.map(({ role, checked }) => tagged("report", checked, `${role}: PASS`)),
    ...findings.map(describeFinding),
    `Rule on ${ids.join(", ")}.`,
  ];
  const result = await workshop.bare(head, (open) =>
    context.play(director, "director", {
      pack: pack.flat(),
      brief: brief.join("\n"),
      tools: readTools(open),
      check: async ({ upheld }) =>
        upheld.every((id) => ids.includes(id)) ? undefined : `\`upheld\` may hold only ${ids.join(", ")}.`,
    }),
  );
  return { outcome: { kind: "rule", ...result } };
};
