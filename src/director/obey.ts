import { issueList, shortSha, usd } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";
import { clip, plural } from "../core/text.ts";
import type { Command, CommandName } from "../run/commands.ts";
import type { Request, RunEvent, Wait } from "../run/events.ts";
import { latest, openFindings } from "../run/history.ts";
import { partsOf } from "../run/stack.ts";
import type { RunState, Stamp } from "../run/state.ts";
import { pathSchema } from "../run/steps.ts";
import { SHAPE_NAMES, shapeNamedIn } from "../run/team.ts";
import { canSplit } from "./splitting.ts";

/** A command's effect. A reply is pdlc's own Markdown and never holds the command's text. */
interface Effect {
  events?: RunEvent[];
  reply?: string;
}

type Handler = (state: RunState, command: Command) => Effect;

const FOR_ANY_PULL: readonly CommandName[] = [
  "status",
  "approve",
  "review",
  "gate",
  "dismiss",
  "override",
  "budget",
  "resume",
  "pause",
  "cancel",
];
const AFTER_CLOSING: readonly CommandName[] = ["status", "retro", "accept", "resume", "budget", "cancel"];
const TAKES_ANSWER: readonly Wait["reason"][] = ["unclear", "context", "decision", "blocked", "findings", "qa", "gate"];
const HOLDS_REVISIONS: readonly Wait["reason"][] = ["setup", "budget", "monthly-cap", "context"];
const TAKES_RETRY: readonly Wait["reason"][] = ["fault", "blocked", "findings", "qa", "gate"];

/** The events that carry out a command, ending with the record that it was handled. */
export function obey(state: RunState, given: Command): RunEvent[] {
  const command = { ...given, argument: clip(given.argument, LIMITS.feedbackCharacters) };
  const { id, thread, by, name } = command;
  const { events = [], reply = delay(state, events) } = refusal(state, name) ?? HANDLERS[name](state, command);
  return [...events, { type: "command.handled", id, thread, by, name, reply }];
}

/** Work that cannot start yet says so, or its silence would look like a fault. */
function delay({ held, waiting }: RunState, [event]: readonly RunEvent[]): string | undefined {
  if (event?.type !== "request.made") return undefined;
  if (held) return `Noted. The run is ${held.how}, so this starts after \`/pdlc resume\`.`;
  if (!waiting || waiting.reason === "approval") return undefined;
  const goesFirst = event.request.kind === "revise" && !HOLDS_REVISIONS.includes(waiting.reason);
  return goesFirst ? undefined : "Noted. The run waits for something else first, which the status comment names.";
}

function refusal(state: RunState, name: CommandName): Effect | undefined {
  if (state.origin.kind === "pull" && !FOR_ANY_PULL.includes(name)) {
    return {
      reply: `pdlc changes nothing in a pull request that it did not open, so \`/pdlc ${name}\` does not apply. Try \`/pdlc review\` or \`/pdlc gate\`.`,
    };
  }
  const parts = partsOf(state).map(({ number }) => number);
  if (parts.length > 0 && name !== "status")
    return { reply: `This issue was split, so give that command on its parts: ${issueList(parts)}.` };
  if (state.pullState === "open" || AFTER_CLOSING.includes(name)) return undefined;
  const next =
    state.pullState === "closed" ? "Reopen it to go on." : "Open a new issue with the `pdlc` label for more work.";
  return { reply: `The pull request is ${state.pullState}. ${next}` };
}

/** Nobody can answer what they had not yet seen. GitHub stamps comments to the second. */
function seenBy<T extends Stamp>(command: Command, thing: T | undefined): T | undefined {
  return thing && Math.floor(thing.at / 1000) * 1000 <= command.at ? thing : undefined;
}

function answered({ key }: Wait, { by }: Command, text?: string): Effect {
  return { events: [{ type: "wait.answered", key, by, text: text || undefined }] };
}

function requested(kind: Request["kind"], { id, by, argument }: Command, findings?: string[]): Effect {
  return { events: [{ type: "request.made", request: { key: `command:${id}`, kind, by, text: argument, findings } }] };
}

function judgeAgain(state: RunState): RunEvent[] {
  return state.head ? [{ type: "gate.requested", head: state.head }] : [];
}

const resume: Handler = (state, command) => {
  if (state.held) return { events: [{ type: "run.resumed", by: command.by }] };
  const { waiting } = state;
  if (!waiting) return { reply: "Nothing is stopped, so there is nothing to resume." };
  if (TAKES_RETRY.includes(waiting.reason)) return answered(waiting, command);
  // These are looked at again by themselves, and speak again if they still hold.
  if (["setup", "budget", "monthly-cap", "prerequisite", "orphaned"].includes(waiting.reason)) return {};
  return {
    reply: "The run waits for a decision, which `/pdlc resume` does not give. The status comment says what it needs.",
  };
};

const approve: Handler = (state, command) => {
  const wait = seenBy(command, state.waiting);
  if (wait && wait.reason !== "approval") {
    if (wait.reason === "budget") return { reply: "The run needs money, not approval: `/pdlc budget <usd>`." };
    if (["setup", "monthly-cap"].includes(wait.reason))
      return { reply: "That cannot be approved. Mend it, then `/pdlc resume`." };
    if (wait.reason !== "findings") return answered(wait, command);
    const reason = "Accepted as it is with /pdlc approve.";
    return { events: (wait.findings ?? []).map((id) => ({ type: "finding.dismissed", id, by: command.by, reason })) };
  }
  const verdict = state.verdicts.findLast((one) => seenBy(command, one));
  const approvals = verdict?.report?.approvals.map(({ id, text }) => ({ id, text })) ?? [];
  if (approvals.length === 0) return { reply: "Nothing was waiting for approval when you wrote that." };
  return { events: [{ type: "gate.approved", approvals, by: command.by }, ...judgeAgain(state)] };
};

const start: Handler = (state, command) => {
  const word = command.argument.split(/\s/)[0]?.toLowerCase();
  const path = pathSchema.safeParse(word).data;
  if (word && !path) return { reply: "The paths are `full`, `fix` and `tweak`. pdlc chooses one unless you name it." };
  const resumed: RunEvent[] = state.held ? [{ type: "run.resumed", by: command.by }] : [];
  const isFirst = state.steps.length === 0;
  if (!path)
    return resumed.length > 0 || isFirst
      ? { events: resumed }
      : { reply: "This issue already has a run. `/pdlc status` says where it is." };
  const fixed =
    state.steps.some(({ step }) => step.kind === "build") || (path !== "full" && latest(state, "branch")?.outcome.spec);
  if (fixed) return { reply: "It is too late to change the path. `/pdlc revise <text>` changes the spec." };
  return { events: [...resumed, { type: "path.chosen", path, by: command.by }] };
};

const revise: Handler = (_state, command) => {
  if (!command.argument) return { reply: "Say what should change: `/pdlc revise <text>`." };
  const named = shapeNamedIn(command.argument);
  if (!named) return requested("revise", command);
  const { events = [] } = named.isAll ? {} : requested("revise", command);
  return {
    events: [{ type: "team.chosen", shape: named.shape, by: command.by }, ...events],
    reply: `The team is now ${SHAPE_NAMES[named.shape]}, for every batch that is not built yet.${named.isAll ? " The spec stays as it is." : ""}`,
  };
};

const HANDLERS: Record<CommandName, Handler> = {
  start,
  approve,
  resume,
  help: () => ({}),
  status: () => ({}),
  retro: (state) =>
    latest(state, "retro") ? {} : { reply: "The retrospective is written once the final reviews are in." },
  answer(state, command) {
    const wait = seenBy(command, state.waiting);
    if (!command.argument) return { reply: "Put the answer after the command: `/pdlc answer <text>`." };
    if (wait && (wait.questions || TAKES_ANSWER.includes(wait.reason)))
      return answered(wait, command, command.argument);
    return {
      reply: "pdlc had asked no question. `/pdlc revise <text>` changes the spec, and `/pdlc fix <text>` the code.",
    };
  },
  revise,
  fix(state, command) {
    const { waiting } = state;
    if (waiting && waiting.reason !== "fault" && TAKES_RETRY.includes(waiting.reason))
      return answered(waiting, command, command.argument);
    if (command.argument) return requested("feedback", command);
    const minor = state.findings.filter(({ status, subject }) => status === "noted" && subject !== "spec");
    if (minor.length === 0)
      return { reply: "There is no finding left to fix. Say what should change: `/pdlc fix <text>`." };
    const argument = minor.map(({ file, start, title, why }) => `${file}:${start} ${title}: ${why}`).join("\n");
    return requested(
      "feedback",
      { ...command, argument: `Fix those of these minor findings that still hold:\n${argument}` },
      minor.map(({ id }) => id),
    );
  },
  review: (_state, command) => requested("review", command),
  docs: (_state, command) => requested("docs", command),
  demo: (_state, command) => requested("demo", command),
  sync: (_state, command) => requested("sync", command),
  split: (state, command) =>
    canSplit(state)
      ? requested("split", command)
      : { reply: "It is too late to split, since building has begun. `/pdlc revise <text>` can take work out." },
  accept: (state, command) =>
    state.pullState === "merged"
      ? requested("accept", command)
      : { reply: "Acceptance runs after the merge. Until then, `/pdlc gate` judges the change." },
  gate: (state) => (state.head ? { events: judgeAgain(state) } : { reply: "There is no commit to judge yet." }),
  dismiss(state, { argument, by }) {
    const [, number, reason] = /^#?f?(\d+)[\s:,.-]+(\S[\s\S]*)$/i.exec(argument) ?? [];
    if (!number || !reason) return { reply: "Name the finding and give a reason: `/pdlc dismiss F1 <reason>`." };
    const finding = state.findings.find(({ id }) => id === `F${Number(number)}`);
    if (finding && ["open", "noted"].includes(finding.status))
      return { events: [{ type: "finding.dismissed", id: finding.id, by, reason }] };
    const open = openFindings(state).map(({ id }) => id);
    return {
      reply: `That is not an open finding. ${open.length > 0 ? `${plural(open.length, "is", "are")} open: ${open.join(", ")}.` : "None is open."}`,
    };
  },
  override(state, command) {
    if (state.origin.kind !== "pull")
      return { reply: "Nothing can be waived on a pull request that pdlc opened. `/pdlc fix` has it mend the gate." };
    if (!command.isAdmin) return { reply: "Only an admin of this repository can override the gate." };
    if (!command.argument)
      return { reply: "An override goes on the record with its reason: `/pdlc override <reason>`." };
    const head = state.verdicts.findLast((one) => seenBy(command, one))?.head;
    if (!head || head !== state.head)
      return {
        reply:
          "The head commit had no verdict when you wrote that. Wait for it, or ask with `/pdlc gate`, then override.",
      };
    return {
      events: [{ type: "gate.overridden", head, by: command.by, reason: command.argument }, ...judgeAgain(state)],
      reply: `The gate is overridden for ${shortSha(head)} alone. Another push is judged as usual.`,
    };
  },
  pause({ held }, { by }) {
    if (held) return { reply: `The run is already ${held.how}. \`/pdlc resume\` goes on.` };
    return {
      events: [{ type: "run.held", how: "paused", by }],
      reply: "Paused: steps under way finish, and no new one starts. `/pdlc resume` goes on.",
    };
  },
  cancel: (_state, { by }) => ({
    events: [{ type: "run.held", how: "cancelled", by }],
    reply: "Cancelled. All finished work is kept, and `/pdlc resume` goes on from it.",
  }),
  budget(_state, { argument, by }) {
    const [, amount] =
      /^\$?\s*(\d{1,6}(?:\.\d{1,2})?)\s*(?:usd|\$|dollars)?$/i.exec(argument.split("\n")[0]?.trim() ?? "") ?? [];
    if (!amount)
      return { reply: "Give the whole run's budget in US dollars, such as `/pdlc budget 30` or `/pdlc budget 7.50`." };
    return {
      events: [{ type: "budget.set", usd: Number(amount), by }],
      reply: `The budget for this run is now ${usd(Number(amount))}.`,
    };
  },
};
