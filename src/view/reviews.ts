import { shortSha } from "../core/format.ts";
import { groupBy } from "../core/lists.ts";
import { plural } from "../core/text.ts";
import { batchesOf, type Done, done, fails } from "../run/history.ts";
import type { Critique } from "../run/outcomes.ts";
import type { Finding, RunState } from "../run/state.ts";
import type { CriticRole } from "../run/steps.ts";
import { permalink, type Setting } from "./links.ts";
import { blocks, bullets, code, details, fenced, inline, section } from "./markdown.ts";
import { prose } from "./prose.ts";

interface InlineComment {
  key: string;
  file: string;
  start: number;
  end: number;
  body: string;
}

export interface Review {
  key: string;
  commit: string;
  body: string;
  comments: InlineComment[];
  /** The same review with every finding in its body, for when GitHub refuses a line. */
  plainBody: string;
}

type Thread = [Finding, ...Finding[]];

const CRITIC_NAMES: Record<CriticRole, string> = {
  advocate: "ADVOCATE",
  skeptic: "SKEPTIC",
  architecture: "Architecture",
  security: "Security",
  quality: "Code quality",
  docs: "Docs critic",
};

const SUBJECTS: Record<string, string> = {
  spec: "the spec",
  final: "the whole change",
  panel: "the whole change, as the panel sees it",
  pull: "this pull request",
};

/** One short review when nothing was found; otherwise one from each critic. */
export function reviews(state: RunState, setting: Setting): Review[] {
  return done(state, "review").flatMap((review) => {
    const { commit, critiques } = review.outcome;
    const findings = state.findings.filter((finding) => finding.review === review.id);
    if (findings.length === 0 && !critiques.some(fails)) {
      const lines = critiques.map(
        (critique) => `**${CRITIC_NAMES[critique.role]}: PASS.** ${inline(critique.checked)}${dropped(critique)}`,
      );
      const body = blocks(
        `**No findings in ${subjectOf(review)}.**${mended(review, critiques, state)}`,
        bullets(lines),
        ...critiques.map(extras),
      );
      return [{ key: review.id, commit, body, comments: [], plainBody: body }];
    }
    const threads = threadsOf(findings);
    return critiques.map((critique) => {
      const own = findings.filter(({ role }) => role === critique.role);
      const started = threads.filter(([first]) => first.role === critique.role);
      const joined = threads.flatMap(([first, ...rest]) =>
        rest
          .filter((one) => own.includes(one))
          .map((one) => `${heading(one)} is posted with ${first.id}, which cites the same code.`),
      );
      const text = (listed: Finding[]): string =>
        blocks(
          `**${CRITIC_NAMES[critique.role]}: ${fails(critique) ? "FAIL" : "PASS"}** on ${subjectOf(review)}.${own.length > 0 ? ` ${plural(own.length, "finding")}.` : ""}${mended(review, [critique], state)}`,
          critique.stillOpen.length > 0 && `Still open: ${critique.stillOpen.join(", ")}.`,
          `${inline(critique.checked)}${dropped(critique)}`,
          ...listed.map((finding) =>
            blocks(
              `${heading(finding)} at ${placeLink(finding, setting)}`,
              fenced(finding.quote),
              explanation(finding),
            ),
          ),
          ...joined,
          extras(critique),
        );
      const comments = started.map(([first, ...rest]) => ({
        key: first.id,
        file: first.file,
        start: first.start,
        end: first.end,
        body: blocks(
          heading(first),
          explanation(first),
          ...rest.flatMap((one) => ["---", `${heading(one)} (${CRITIC_NAMES[one.role]})`, explanation(one)]),
        ),
      }));
      return {
        key: `${review.id}-${critique.role}`,
        commit,
        body: text(own.filter(({ inDiff }) => !inDiff)),
        comments,
        plainBody: text([...own.filter(({ inDiff }) => !inDiff), ...started.flat()]),
      };
    });
  });
}

/** The findings whose threads can be resolved: a shared thread stays open while any of its findings stands. */
export function resolvedFindings({ findings }: RunState): string[] {
  return [...groupBy(findings, ({ review }) => review).values()]
    .flatMap(threadsOf)
    .filter((thread) => thread.every(({ status }) => status !== "open" && status !== "noted"))
    .flatMap((thread) => thread.map(({ id }) => id));
}

/** One review's inline findings. Those of different critics share a thread if one's lines lie within the other's. */
function threadsOf(findings: readonly Finding[]): Thread[] {
  const holds = (outer: Finding, inner: Finding): boolean =>
    outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
  const threads: Thread[] = [];
  for (const finding of findings.filter(({ inDiff }) => inDiff)) {
    const shared = threads.find(
      (thread) =>
        thread.every(({ role }) => role !== finding.role) && (holds(thread[0], finding) || holds(finding, thread[0])),
    );
    if (shared) shared.push(finding);
    else threads.push([finding]);
  }
  return threads;
}

export function placeLink({ commit, file, start, end }: Finding, setting: Setting): string {
  return permalink(setting, commit, { file, line: start, end });
}

function subjectOf({ step }: Done<"review">): string {
  const [range] = step.ranges;
  if (step.subject in SUBJECTS)
    return range ? `the changes since ${shortSha(range.from)}` : (SUBJECTS[step.subject] ?? "");
  const ids = batchesOf(step.subject);
  return `${step.recheck.length > 0 ? "the fix to " : ""}${ids.length > 1 ? "batches" : "batch"} ${ids.join(", ")}`;
}

function mended({ step }: Done<"review">, critiques: readonly Critique[], state: RunState): string {
  const fixed = state.findings
    .filter(
      ({ id, role }) =>
        step.recheck.includes(id) && critiques.some((one) => one.role === role && !one.stillOpen.includes(id)),
    )
    .map(({ id }) => id);
  return fixed.length > 0 ? ` Fixed: ${fixed.join(", ")}.` : "";
}

function dropped({ dropped: count }: Critique): string {
  return count > 0
    ? ` _${plural(count, "finding was", "findings were")} dropped because the evidence did not hold._`
    : "";
}

function heading({ id, severity, title, test }: Finding): string {
  return `**${id} (${severity}${test ? ", proven" : ""}): ${inline(title, 200)}**`;
}

function explanation({ why, input, test }: Finding): string {
  return blocks(
    prose(why, 1500),
    input && `**Goes wrong with:** ${inline(input)}`,
    test && details("The test that pdlc ran and saw fail", blocks(code(test.file), fenced(test.content))),
  );
}

function extras({ drift, answers }: Critique): string {
  const words = { intended: "Intended", unintended: "Unintended", creep: "Scope creep" };
  return blocks(
    section(
      "Drift from the product context",
      bullets(drift.map(({ kind, what }) => `${words[kind]}: ${inline(what)}`)),
    ),
    details(
      `The SKEPTIC answered ${plural(answers.length, "question")}`,
      bullets(
        answers.map(
          ({ question, holds, note }) => `${holds ? "✅" : "❌"} ${inline(question, 240)} ${inline(note, 240)}`,
        ),
      ),
    ),
  );
}
