import type { Entry, Failure, Origin, Request, RunEvent, Verdict, Wait } from "./events.ts";
import type { Prerequisite } from "./family.ts";
import type { CheckedFinding, Outcome } from "./outcomes.ts";
import type { CriticRole, Path, Step } from "./steps.ts";

/** `seq` is the place in the log, which orders things more surely than any clock. */
export interface Stamp {
  seq: number;
  at: number;
}

type Logged<T extends RunEvent["type"]> = Extract<RunEvent, { type: T }> & Stamp;

export interface StepRecord {
  id: string;
  step: Step;
  lease: string;
  lane?: number;
  allowanceUsd: number;
  costUsd: number;
  agents: number;
  started: Stamp;
  ended?: Stamp;
  outcome?: Outcome;
  failure?: Failure;
}

export interface Finding extends CheckedFinding {
  id: string;
  role: CriticRole;
  subject: string;
  /** The review step that raised it, and the commit that its lines belong to. */
  review: string;
  commit: string;
  status: "open" | "noted" | "fixed" | "dismissed" | "overruled";
  ruled: boolean;
  dismissal?: { by: string; reason: string } & Stamp;
}

export interface RunState {
  origin: Origin;
  startedAt: number;
  last: Stamp;
  base: string;
  pullState: "open" | "closed" | "merged";
  head?: string;
  /** A digest of the pull request's own diff, which reviews are bound to. */
  digest?: string;
  personPushedSeq?: number;
  /** Former heads that a force-push replaced with another change. A plain rebase is not among them. */
  dropped: { commit: string; seq: number }[];
  chosenPath?: { path: Path; by: string } & Stamp;
  chosenTeam?: Logged<"team.chosen">;
  budgetUsd?: number;
  held?: Logged<"run.held">;
  waiting?: Wait & Stamp;
  finished?: Logged<"run.finished">;
  /** A request to judge that no verdict has answered yet. */
  gateRequest?: Logged<"gate.requested">;
  ci?: Logged<"ci.seen">;
  prerequisites: Prerequisite[];
  steps: StepRecord[];
  findings: Finding[];
  waits: (Wait & Stamp)[];
  answers: Map<string, Logged<"wait.answered">>;
  commands: Logged<"command.handled">[];
  requests: (Request & Stamp)[];
  verdicts: (Verdict & Stamp)[];
  approvals: Logged<"gate.approved">[];
  overrides: Logged<"gate.overridden">[];
}

/** The state after a log's entries. A log that does not begin with a start has none. */
export function fold(entries: readonly Entry[]): RunState | undefined {
  const [first] = entries;
  if (first?.event.type !== "run.started") return undefined;
  const { origin } = first.event;
  const state: RunState = {
    origin,
    startedAt: first.at,
    last: { seq: 0, at: first.at },
    base: origin.base,
    pullState: "open",
    dropped: [],
    prerequisites: [],
    steps: [],
    findings: [],
    waits: [],
    answers: new Map(),
    commands: [],
    requests: [],
    verdicts: [],
    approvals: [],
    overrides: [],
  };
  const steps = new Map<string, StepRecord>();
  entries.forEach(({ at, event }, seq) => {
    state.last = { seq, at };
    apply(state, steps, { ...event, seq, at });
  });
  return state;
}

function apply(state: RunState, steps: Map<string, StepRecord>, event: RunEvent & Stamp): void {
  const stamp = state.last;
  switch (event.type) {
    case "run.started":
      break;
    case "run.waiting":
      state.waiting = { ...event.wait, ...stamp };
      state.waits.push(state.waiting);
      if (event.wait.issues) state.finished = undefined;
      break;
    case "run.held":
      state.held = event;
      break;
    case "run.resumed":
      state.held = undefined;
      break;
    case "run.finished":
      state.finished = event;
      state.waiting = undefined;
      break;
    case "command.handled":
      state.commands.push(event);
      break;
    case "wait.answered":
      state.answers.set(event.key, event);
      if (state.waiting?.key === event.key) state.waiting = undefined;
      break;
    case "request.made":
      state.requests.push({ ...event.request, ...stamp });
      if (event.request.kind !== "accept") state.finished = undefined;
      break;
    case "path.chosen":
      state.chosenPath = event;
      break;
    case "team.chosen":
      state.chosenTeam = event;
      break;
    case "budget.set":
      state.budgetUsd = event.usd;
      break;
    case "finding.dismissed":
      for (const finding of state.findings.filter(({ id }) => id === event.id)) {
        finding.status = "dismissed";
        finding.dismissal = event;
      }
      break;
    case "step.started": {
      const { id, step, lease, lane, allowanceUsd } = event;
      const record = { id, step, lease, lane, allowanceUsd, costUsd: 0, agents: 0, started: stamp };
      steps.set(id, record);
      state.steps.push(record);
      state.waiting = undefined;
      if (step.kind !== "accept" && state.pullState === "open") state.finished = undefined;
      break;
    }
    case "step.extended": {
      const record = steps.get(event.id);
      if (record) record.allowanceUsd += event.usd;
      break;
    }
    case "step.finished":
    case "step.failed": {
      const record = steps.get(event.id);
      if (!record || record.ended) break;
      Object.assign(record, { ended: stamp, costUsd: event.costUsd, agents: event.agents });
      if (event.type === "step.failed") record.failure = event.failure;
      else record.outcome = event.outcome;
      updateFindings(state, record);
      if (record.outcome?.kind === "retarget") state.base = record.outcome.base;
      break;
    }
    case "branch.moved":
      if (event.dropped && event.digest !== state.digest) state.dropped.push({ commit: event.dropped, seq: event.seq });
      state.head = event.head;
      state.digest = event.digest;
      if (event.byPerson) state.personPushedSeq = event.seq;
      if (state.finished?.digest !== event.digest) state.finished = undefined;
      break;
    case "pull.changed":
      state.pullState = event.state;
      state.base = event.base;
      break;
    case "prerequisites.seen":
      state.prerequisites = event.prerequisites;
      break;
    case "ci.seen":
      state.ci = event;
      break;
    case "gate.requested":
      state.gateRequest = event;
      if (state.finished) state.waiting = undefined;
      break;
    case "gate.judged":
      state.verdicts.push({ ...event.verdict, ...stamp });
      if (state.gateRequest?.head === event.verdict.head) state.gateRequest = undefined;
      if (event.verdict.green) state.waiting = undefined;
      break;
    case "gate.approved":
      state.approvals.push(event);
      break;
    case "gate.overridden":
      state.overrides.push(event);
      break;
  }
}

function updateFindings(state: RunState, { id: review, step, outcome }: StepRecord): void {
  const openAmong = (ids: readonly string[]): Finding[] =>
    state.findings.filter(({ id, status }) => ["open", "noted"].includes(status) && ids.includes(id));
  if (step.kind === "rule" && outcome?.kind === "rule") {
    for (const finding of openAmong(step.findings)) {
      finding.ruled = true;
      if (!outcome.upheld.includes(finding.id)) finding.status = "overruled";
    }
  }
  if (step.kind !== "review" || outcome?.kind !== "review") return;
  for (const { role, findings, stillOpen } of outcome.critiques) {
    for (const finding of openAmong(step.recheck)) {
      if (finding.role === role && !stillOpen.includes(finding.id)) finding.status = "fixed";
    }
    for (const finding of findings) {
      state.findings.push({
        ...finding,
        id: `F${state.findings.length + 1}`,
        role,
        subject: step.subject,
        review,
        commit: outcome.commit,
        status: finding.severity === "blocking" ? "open" : "noted",
        ruled: false,
      });
    }
  }
}
