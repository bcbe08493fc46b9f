import type { Config } from "../config/schema.ts";
import { shortSha } from "../core/format.ts";
import { clipMiddle, digest, plural } from "../core/text.ts";
import {
  cutRequirements,
  type Done,
  done,
  type Landing,
  landings,
  latest,
  pullOf,
  requirementVersions,
} from "../run/history.ts";
import { specFolderOf } from "../run/names.ts";
import type { OutcomeOf, Requirements, Work } from "../run/outcomes.ts";
import type { RunState, StepRecord } from "../run/state.ts";
import type { Job } from "../run/steps.ts";
import type { Criterion } from "../spec/types.ts";
import { renderRequirements } from "../spec/write.ts";
import { description } from "./description.ts";
import { leftWholeNotice, splitNotice } from "./family.ts";
import { permalink, type Setting } from "./links.ts";
import { blocks, bullets, code, defuse, details, fenced, inline, section } from "./markdown.ts";
import { prose } from "./prose.ts";
import { droppedNotice, patchNotice, readyNotice, revisionNotice, waitNotice } from "./notices.ts";
import { retrospective } from "./records.ts";
import { type Review, resolvedFindings, reviews } from "./reviews.ts";
import { statusComment, statusSummary, verdictComment } from "./status.ts";

export interface Comment {
  key: string;
  thread: number;
  /** Rendered only when it has to be written. */
  body: () => string;
  /** Kept up to date by edits. Any other comment is written once. */
  live?: boolean;
}

/** All that should exist for a state. A publisher writes what is missing or differs. */
export interface Publication {
  /** Comments and reviews, in the order in which things happened. */
  posts: (Comment | Review)[];
  description?: string;
  /** Answers to people's inline comments, by the id of the comment. */
  replies: { key: string; to: number; body: string }[];
  /** The findings whose threads are settled. */
  resolved: string[];
  issues: { key: string; title: string; body: string }[];
}

const DOCUMENT_LIMIT = 30_000;

export function publication(state: RunState, config: Config, setting: Setting): Publication {
  const pull = pullOf(state);
  const isOwn = state.origin.kind === "issue";
  const thread = pull ?? state.origin.number;
  const timed: { seq: number; post: Comment | Review }[] = [];
  const say = (seq: number, key: string, body: (() => string) | undefined, extra: Partial<Comment> = {}): void => {
    if (body) timed.push({ seq, post: { key, thread, body, ...extra } });
  };

  const verdict = isOwn ? undefined : verdictComment(state, setting);
  if (pull && (isOwn || verdict))
    say(0, "status", () => verdict ?? statusComment(state, config, setting), { live: true });
  for (const record of state.steps) {
    for (const [name, body] of Object.entries(reportsOf(state, record, setting)))
      say(record.ended?.seq ?? 0, `${name}-${record.id}`, body);
  }
  for (const { seq, id, name, reply, thread } of state.commands) {
    say(seq, `reply-${id}`, replyTo(name, reply, state, config), { thread });
  }
  // Said on the issue before there is a pull request, it would be said again there.
  for (const { commit, seq } of pull ? state.dropped : [])
    say(seq, `dropped-${seq}`, () => droppedNotice(state, commit));
  const { waiting } = state;
  if (waiting) say(waiting.seq, `wait-${waiting.seq}`, () => waitNotice(state, waiting, config, setting));
  const ready = isOwn && readyNotice(state, setting);
  if (ready) say(state.last.seq, `ready-${state.digest}`, () => ready);
  const ends = new Map(state.steps.map(({ id, ended }) => [id, ended?.seq ?? 0]));
  for (const post of reviews(state, setting)) timed.push({ seq: ends.get(post.key.split("-")[0] ?? "") ?? 0, post });

  return {
    posts: timed.sort((one, other) => one.seq - other.seq).map(({ post }) => post),
    description: isOwn && pull ? description(state, setting) : undefined,
    replies: landings(state).flatMap(({ job, work, range }) =>
      (state.requests.find(({ key }) => key === job.key)?.threads ?? []).map((to) => ({
        key: `answer-${to}`,
        to,
        body: outcomeText(job, work, range, 400),
      })),
    ),
    resolved: resolvedFindings(state),
    issues: done(state, "accept").flatMap(({ outcome: { commit, faults } }) =>
      faults.map(({ title, detail }) => ({
        key: `fault-${state.origin.number}-${digest(title)}`,
        title: defuse(`Acceptance: ${title}`).slice(0, 250),
        body: blocks(`The acceptance checks for #${pull} failed at ${commit}.`, fenced(clipMiddle(detail, 6000))),
      })),
    ),
  };
}

function replyTo(name: string, reply: string | undefined, state: RunState, config: Config): (() => string) | undefined {
  if (reply) return () => reply;
  if (name === "status") return () => statusSummary(state, config);
  return name === "retro" ? () => retrospective(state, latest(state, "retro")?.outcome.reflection) : undefined;
}

/** The comments that a finished step calls for, by name. */
function reportsOf(state: RunState, { step, outcome }: StepRecord, setting: Setting): Record<string, () => string> {
  const document = (name: string, size: string, text: string): string => {
    const link = permalink(setting, state.head ?? "", { file: `${specFolderOf(state)}/${name}.md` });
    const { shown, isWhole } = excerpt(text);
    const source = `${isWhole ? "From" : "This is the first part of"} ${link}.`;
    return details(`<b>The ${name}</b>${size && `: ${size}`}`, blocks(source, shown));
  };
  switch (outcome?.kind) {
    case "triage": {
      const revision = outcome.requirements && revisionOf(state, outcome.requirements);
      return revision ? { revision } : {};
    }
    case "requirements":
      return {
        requirements: () =>
          blocks(
            revisionOf(state, outcome.requirements)?.(),
            document(
              "requirements",
              plural(criteriaOf(outcome.requirements).length, "criterion", "criteria"),
              renderRequirements(outcome.requirements),
            ),
          ),
      };
    case "design":
      return {
        design: () =>
          blocks(
            document("design", "", outcome.design),
            document("tasks", plural(outcome.plan.batches.length, "batch", "batches"), outcome.tasks),
          ),
      };
    case "product":
      if (outcome.verdict !== "SCOPE") return {};
      return {
        scope: () =>
          blocks(
            `**The Product Skeptic says SCOPE,** and cuts ${cutRequirements(state)
              .map(({ number, title }) => `requirement ${number} (${inline(title)})`)
              .join(", ")}.`,
            prose(outcome.reason),
            "`/pdlc revise <text>` puts back what you want.",
          ),
      };
    case "rule": {
      const ids = step.kind === "rule" ? step.findings : [];
      const rulings = ids.map(
        (finding) => `${finding} is ${outcome.upheld.includes(finding) ? "upheld" : "overruled"}`,
      );
      return {
        ruling: () =>
          `**The critics split, so the Director ruled:** ${rulings.join(", ")}. ${inline(outcome.reason, 1500)}`,
      };
    }
    case "integrate":
      return outcome.landed
        ? landingReports(
            done(state, "build").find((build) => step.kind === "integrate" && build.id === step.build),
            outcome.landed,
          )
        : {};
    case "split":
      return outcome.features.length > 0 ? {} : { whole: () => leftWholeNotice(outcome.reason) };
    case "delegate":
      return { split: () => splitNotice(state) };
    case "accept":
      return { accept: () => acceptance(outcome) };
    default:
      return {};
  }
}

/** Escapes make a text longer, and two documents must fit in one comment. */
function excerpt(text: string, limit: number = DOCUMENT_LIMIT): { shown: string; isWhole: boolean } {
  const shown = prose(text, limit);
  if (shown.length <= DOCUMENT_LIMIT) return { shown, isWhole: text.length <= limit };
  return excerpt(text, Math.floor(Math.min(limit, text.length) * 0.9 * (DOCUMENT_LIMIT / shown.length)));
}

function criteriaOf({ requirements }: Requirements): Criterion[] {
  return requirements.flatMap(({ criteria }) => criteria);
}

function revisionOf(state: RunState, version: Requirements): (() => string) | undefined {
  const versions = requirementVersions(state);
  const before = versions[versions.indexOf(version) - 1];
  return before && (() => revisionNotice(criteriaOf(before), criteriaOf(version)));
}

function landingReports(build: Done<"build"> | undefined, range: Landing["range"]): Record<string, () => string> {
  const work = build?.outcome.work;
  if (!build || !work) return {};
  const { workflowPatch, demo } = work;
  const wasAskedFor = ["feedback", "docs", "demo", "sync"].includes(build.step.job.kind);
  const answer = (): string =>
    blocks(
      outcomeText(build.step.job, work, range, 2000),
      demo && blocks(`pdlc ran ${code(demo.command)}, which printed:`, fenced(demo.output)),
    );
  return { ...(wasAskedFor && { answer }), ...(workflowPatch && { patch: () => patchNotice(workflowPatch) }) };
}

function outcomeText({ key }: Job, { summary }: Work, { from, to }: Landing["range"], limit: number): string {
  const what = key.startsWith("ci:") ? "Mended the repository's CI" : "Done";
  return `**${from === to ? "Nothing was changed." : `${what} in ${shortSha(to)}.`}** ${inline(summary, limit)}`;
}

function acceptance({ commit, passed, faults, manual, refusal }: OutcomeOf<"accept">): string {
  if (refusal) return `**Acceptance did not run.** ${inline(refusal)}`;
  return blocks(
    `### Acceptance ${faults.length > 0 ? `found ${plural(faults.length, "fault")}` : "passed"} at ${shortSha(commit)}`,
    section("Failed, each with an issue of its own", bullets(faults.map(({ title }) => inline(title)))),
    section("Passed", bullets(passed.map((name) => inline(name)))),
    section(
      "For a person to check",
      bullets(
        manual.map((text) => `[ ] ${inline(text)}`),
        100,
      ),
    ),
  );
}
