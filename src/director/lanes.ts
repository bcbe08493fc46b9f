import type { RunEvent } from "../run/events.ts";
import { batchesOf, planOf, running } from "../run/history.ts";
import type { RunState, Stamp } from "../run/state.ts";
import { decide } from "./decide.ts";
import type { Policy } from "./move.ts";

/** The job that hears people, publishes and takes every stage. Further lanes only help with the batches. */
export const LEAD = 1;
/** A lane that was called and has taken no work counts as on its way for this long. */
const PATIENCE_MS = 10 * 60_000;

interface Seat {
  lane: number;
  lease: string;
  /** How many Actors this job may run at once. */
  width: number;
}

/** The Director's next move for one job among several. */
export function decideInLane(state: RunState, policy: Policy, { lane, lease, width }: Seat): RunEvent[] {
  const elsewhere = running(state).filter((record) => record.step.kind === "build" && record.lease !== lease);
  const events = decide(state, withWidth(policy, width + elsewhere.length), lease);
  if (lane === LEAD) return events;
  return events.every((event) => isBatchWork(state, event)) ? events.map((event) => ({ ...event, lane })) : [];
}

/** The lanes to start for the builds that are ready and have no place. `called` says when each was last started. */
export function lanesToCall(
  state: RunState,
  policy: Policy,
  called: ReadonlyMap<number, Stamp>,
  now: number,
): number[] {
  const { jobs, width } = policy.config.limits;
  if (jobs === LEAD) return [];
  const backlog = decide(state, withWidth(policy, Number.POSITIVE_INFINITY), "").filter(
    (event) => event.type === "step.started" && event.step.kind === "build",
  );
  const isOnItsWay = (lane: number): boolean => {
    const call = called.get(lane);
    if (!call || now > call.at + PATIENCE_MS) return false;
    return !state.steps.some((record) => record.lane === lane && record.started.seq > call.seq);
  };
  const free = Array.from({ length: jobs - LEAD }, (_, index) => LEAD + 1 + index).filter(
    (lane) => !running(state).some((record) => record.lane === lane),
  );
  const wanted = Math.ceil(backlog.length / width) - free.filter(isOnItsWay).length;
  return free.filter((lane) => !isOnItsWay(lane)).slice(0, Math.max(0, wanted));
}

function isBatchWork(state: RunState, event: RunEvent): boolean {
  if (event.type !== "step.started") return false;
  const { step } = event;
  const subject = step.kind === "build" ? step.job.subject : "subject" in step ? step.subject : "";
  return (
    step.kind === "integrate" || (planOf(state)?.batches.some(({ id }) => batchesOf(subject).includes(id)) ?? false)
  );
}

function withWidth(policy: Policy, width: number): Policy {
  return { ...policy, config: { ...policy.config, limits: { ...policy.config.limits, width } } };
}
