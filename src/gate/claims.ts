import { unique } from "../core/lists.ts";
import type { Flow, FlowsFile, Spec } from "../spec/types.ts";
import type { Fault } from "./runs.ts";

/** The specs and flows of one commit. */
export interface Registry {
  /** Only those that the change or the report concerns. */
  specs: Spec[];
  /** By the name of their spec. */
  flows: Map<string, FlowsFile & { file: string }>;
  specFaults: Fault[];
  flowFaults: Fault[];
}

/**
 * A `fresh` flow claims something that the base did not, and must be proven. A `touched` one is an old claim with
 * other tests or reworded criteria: it may count as proof, and need not. A `kept` one was proven when it was merged.
 */
type Standing = "fresh" | "touched" | "kept";

export interface ClaimedFlow extends Flow {
  standing: Standing;
}

/** A spec that is more than a plan, with its flows. */
export interface Claim {
  spec: Spec;
  /** The flows file, if there is one. */
  file: string | undefined;
  flows: ClaimedFlow[];
  refactoring: boolean;
  /** Whether the change adds or alters a criterion, a tick or a flow of it. */
  carried: boolean;
}

export function claimsOf(base: Registry, head: Registry): Claim[] {
  return head.specs.flatMap((spec) => {
    const registered = head.flows.get(spec.name);
    const flows = registered?.flows ?? [];
    if (flows.length === 0 && !spec.tasks.some(({ done }) => done)) return [];
    const old =
      base.specs.find(({ folder }) => folder === spec.folder) ?? base.specs.find(({ name }) => name === spec.name);
    const oldCriteria = new Map(old?.criteria.map(({ id, text }) => [id, text]));
    const reworded = new Set(spec.criteria.filter(({ id, text }) => oldCriteria.get(id) !== text).map(({ id }) => id));
    const oldTicks = new Map(old?.tasks.map(({ id, done }) => [id, done]));
    const oldFlows = new Map(base.flows.get(spec.name)?.flows.map((flow) => [flow.id, flow]));
    const standingOf = (flow: Flow): Standing => {
      const was = oldFlows.get(flow.id);
      const gains = (id: string): boolean => !was?.covers.includes(id) || (reworded.has(id) && !oldCriteria.has(id));
      if (!was || flow.covers.some(gains) || was.existing !== flow.existing || was.manual !== flow.manual)
        return "fresh";
      return sameSet(was.tests, flow.tests) && !flow.covers.some((id) => reworded.has(id)) ? "kept" : "touched";
    };
    const claimed = flows.map((flow) => ({ ...flow, standing: standingOf(flow) }));
    const carried =
      reworded.size > 0 ||
      spec.tasks.some(({ id, done }) => done !== (oldTicks.get(id) ?? false)) ||
      claimed.some(({ standing }) => standing !== "kept");
    return [{ spec, file: registered?.file, flows: claimed, refactoring: registered?.refactoring ?? false, carried }];
  });
}

/** The flows that this change must answer for. */
export function changedFlows(claims: readonly Claim[]): ClaimedFlow[] {
  return claims
    .filter(({ carried }) => carried)
    .flatMap(({ flows }) => flows.filter(({ standing }) => standing !== "kept"));
}

function sameSet(one: readonly string[], other: readonly string[]): boolean {
  return unique([...one, ...other]).every((item) => one.includes(item) && other.includes(item));
}
