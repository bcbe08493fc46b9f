import { dayOf } from "../core/clock.ts";
import { duration, usd } from "../core/format.ts";
import { groupBy, sum } from "../core/lists.ts";
import { plural } from "../core/text.ts";
import { redChecks } from "../gate/reading.ts";
import { contextOf, done, landings, pathOf, planning, plans, spentUsd } from "../run/history.ts";
import type { Reflection } from "../run/outcomes.ts";
import type { RunState, StepRecord } from "../run/state.ts";
import { rulingsOf, SHAPE_NAMES, teamOf } from "../run/team.ts";
import { blocks, bullets, inline, table } from "./markdown.ts";
import { prose } from "./prose.ts";
import { PATH_NAMES } from "./status.ts";

interface Decision {
  at: number;
  title: string;
  context: string;
  decision: string;
  alternatives?: string;
  reason?: string;
}

/** The stage that a step's time and cost count towards. */
export function stageOf({ step }: StepRecord): string {
  switch (step.kind) {
    case "branch":
    case "pull":
    case "context":
    case "equip":
    case "stack":
    case "retarget":
      return "Set-up";
    case "build":
      return step.job.kind === "batch" ? "Build" : "Fixes";
    case "integrate":
      return "Integration";
    case "review":
    case "rule":
      return step.subject === "spec" ? "Spec" : "Review";
    case "qa":
    case "accept":
      return "QA";
    case "retro":
      return "Retrospective";
    default:
      return "Spec";
  }
}

/** Every figure comes from the log's own stamps; a model gives only the reflection. */
export function retrospective(state: RunState, reflection: Reflection | undefined): string {
  const ended = state.steps.filter((record) => record.ended);
  const row = (name: string, records: readonly StepRecord[]): string[] => [
    name,
    duration(sum(records.map(({ started, ended }) => (ended?.at ?? started.at) - started.at))),
    String(sum(records.map(({ agents }) => agents))),
    usd(sum(records.map(({ costUsd }) => costUsd))),
  ];
  const path = pathOf(state);
  return blocks(
    `# Retrospective: ${inline(state.origin.title)}`,
    `${path ? `${PATH_NAMES[path]}. ` : ""}${duration(state.last.at - state.startedAt)} from the start, waiting included, for ${usd(spentUsd(state))}.`,
    table(
      ["Stage", "Time in steps", "Agent runs", "Cost"],
      [...[...groupBy(ended, stageOf)].map(([name, records]) => row(name, records)), row("All", ended)],
    ),
    "## What differed from the plan",
    reflection?.differed && prose(reflection.differed),
    bullets(surprises(state)) || (!reflection?.differed && "Nothing: no finding, failed check or revision."),
    reflection &&
      reflection.learnt.length > 0 &&
      `## What was learnt\n\n${bullets(reflection.learnt.map((one) => inline(one)))}`,
    "## Should the product context change?",
    contextAdvice(state, reflection),
  );
}

export function surprises(state: RunState): string[] {
  return [
    ...(plans(state).length > 1 ? [`The plan was made ${plans(state).length} times.`] : []),
    ...state.findings
      .filter(({ severity }) => severity === "blocking")
      .map(({ id, title, status }) => `${id} ${inline(title)} (${status})`),
    ...done(state, "build").flatMap(({ outcome }) =>
      outcome.blocked ? `An Actor was blocked: ${inline(outcome.blocked, 300)}` : [],
    ),
    ...done(state, "integrate").flatMap(({ outcome }) =>
      outcome.problem ? `Work did not merge: ${inline(outcome.problem, 200)}` : [],
    ),
    ...done(state, "qa").flatMap(({ outcome }) =>
      outcome.failure ? `QA failed: ${inline(outcome.failure.report, 200)}` : [],
    ),
    ...state.verdicts.flatMap(({ report }) =>
      redChecks(report).map(({ id, summary }) => `The gate's ${id} check blocked: ${inline(summary)}`),
    ),
    ...landings(state).flatMap(({ job, work }) =>
      job.kind === "feedback" ? `Feedback: ${inline(work.summary, 300)}` : [],
    ),
  ];
}

function contextAdvice(state: RunState, reflection: Reflection | undefined): string {
  const staleDays = contextOf(state)?.staleDays;
  const advice = blocks(
    staleDays !== undefined && `It was last reviewed ${plural(staleDays, "day")} ago, so it is due for a review.`,
    reflection?.lesson && `Proposed for ${inline(reflection.lesson.file)}: ${inline(reflection.lesson.text)}`,
  );
  return advice || "Nothing in this run calls for it.";
}

/** Cuts, kills, overrides, rulings, drift and trade-offs. Routine passes are left out. */
export function decisionLog(state: RunState): string {
  const entries = decisions(state)
    .sort((one, other) => one.at - other.at)
    .map(({ at, title, context, decision, alternatives, reason }) =>
      blocks(
        `## ${dayOf(at)}: ${title}`,
        bullets(
          Object.entries({ Context: context, Decision: decision, Alternatives: alternatives, Reason: reason }).flatMap(
            ([name, text]) => (text ? `**${name}:** ${inline(text, 2000)}` : []),
          ),
        ),
      ),
    );
  const { number, title, startedBy, terminal } = state.origin;
  return `${blocks(`# Decisions: ${inline(title)}`, `${terminal ? "Run" : "Issue"} ${number}, started by ${inline(startedBy)}.`, ...entries)}\n`;
}

function teamDecisions(state: RunState): Decision[] {
  const { shape, reason } = teamOf(state);
  const at = state.chosenTeam?.at ?? planning(state)?.ended.at;
  const team = { title: "Team", context: "Who builds the plan.", decision: SHAPE_NAMES[shape], reason };
  return [
    ...(at === undefined ? [] : [{ ...team, at }]),
    ...rulingsOf(state).map((one) => ({
      at: one.at,
      title: "Gap in the spec",
      context: one.question,
      decision: one.ruling,
    })),
  ];
}

function decisions(state: RunState): Decision[] {
  const designs = done(state, "design");
  const design = designs.at(-1);
  const titled = (ids: readonly string[]): string =>
    state.findings.flatMap(({ id, title }) => (ids.includes(id) ? `${id} ${title}` : [])).join("; ");
  return [
    ...(state.chosenPath
      ? [
          {
            at: state.chosenPath.at,
            title: "Path",
            context: "A maintainer named the path.",
            decision: `${state.chosenPath.by} chose ${state.chosenPath.path}.`,
          },
        ]
      : []),
    ...teamDecisions(state),
    ...(design?.outcome.rulings.map(({ question, ruling }) => ({
      at: design.ended.at,
      title: "Open question",
      context: question,
      decision: ruling,
    })) ?? []),
    ...(design?.outcome.tradeOffs.map((tradeOff) => ({
      at: design.ended.at,
      title: "Trade-off",
      context: "The design.",
      ...tradeOff,
    })) ?? []),
    ...done(state, "product").flatMap(({ ended, outcome: { verdict, reason, cut } }) =>
      verdict === "APPROVE"
        ? []
        : {
            at: ended.at,
            title: `Product Skeptic: ${verdict}`,
            context: "The spec, against the product context.",
            decision: verdict === "KILL" ? "Do not build it." : `Cut requirements ${cut.join(", ")}.`,
            reason,
          },
    ),
    ...state.waits.flatMap(({ key, reason, cause }) => {
      const answer = state.answers.get(key);
      if (!answer || ["fault", "setup"].includes(reason)) return [];
      const title = reason === "kill" ? "KILL overridden" : "A maintainer's word";
      return {
        at: answer.at,
        title,
        context: cause,
        decision: answer.text ? `${answer.by} answered: ${answer.text}` : `${answer.by} said to go on.`,
      };
    }),
    ...state.requests.flatMap(({ at, kind, by, text }) =>
      kind === "revise" ? { at, title: "Revision", context: `${by} revised the spec.`, decision: text } : [],
    ),
    ...done(state, "rule").map(({ ended, step, outcome }) => ({
      at: ended.at,
      title: "Split verdict",
      context: titled(step.findings),
      decision: outcome.upheld.length > 0 ? `Upheld ${outcome.upheld.join(", ")}.` : "Overruled.",
      reason: outcome.reason,
    })),
    ...state.findings.flatMap(({ id, dismissal }) =>
      dismissal
        ? {
            at: dismissal.at,
            title: "Finding dismissed",
            context: titled([id]),
            decision: `${dismissal.by} set it aside.`,
            reason: dismissal.reason,
          }
        : [],
    ),
    ...done(state, "review").flatMap(({ ended, outcome }) =>
      outcome.critiques.flatMap(({ drift }) =>
        drift.map(({ kind, what }) => ({
          at: ended.at,
          title: "Drift",
          context: what,
          decision: `Judged as ${kind}.`,
        })),
      ),
    ),
    ...state.approvals.map(({ at, by, approvals }) => ({
      at,
      title: "Gate approval",
      context: approvals.map(({ text }) => text).join(" "),
      decision: `${by} approved it.`,
    })),
  ];
}
