import { nearest, plural } from "../../core/text.ts";
import type { Flow } from "../../spec/types.ts";
import type { Problem } from "../report.ts";
import type { Listed, Results } from "../retirements.ts";
import { hasFailed, hasPassed, type RanTest } from "../runs.ts";
import { type Finding, finding, headline } from "./finding.ts";

export type Outcome = "passed" | "failed" | "skipped" | "missing";

interface FlowsFacts {
  baseFlows: readonly Listed<Flow>[];
  headFlows: readonly Listed<Flow>[];
  head: Results;
  /** Asked only about what the base had: nothing excuses a test that this change registers. */
  isExcused: (flow: Listed<Flow>, name: string) => boolean;
}

const MAX_NAMES_TO_COMPARE = 2000;

/** All the cases that a name matches must pass. */
export function outcomeOf(cases: readonly RanTest[]): Outcome {
  if (cases.length === 0) return "missing";
  if (cases.some(hasFailed)) return "failed";
  return cases.every(hasPassed) ? "passed" : "skipped";
}

export function checkFlows({ baseFlows, headFlows, head, isExcused }: FlowsFacts): Finding {
  const pairsOf = (flows: readonly Listed<Flow>[]): [string, { flow: Listed<Flow>; name: string }][] =>
    flows.flatMap((flow) => flow.tests.map((name) => [[flow.listedIn, flow.id, name].join("\0"), { flow, name }]));
  const old = new Map(pairsOf(baseFlows));
  const all = new Map([...old, ...pairsOf(headFlows)]);
  const problems: Problem[] = [];
  const proven = new Set<string>();
  for (const [key, { flow, name }] of all) {
    const cases = head.find(name);
    const outcome = outcomeOf(cases);
    if (outcome === "passed") proven.add(`${flow.listedIn}\0${flow.id}`);
    else if (!old.has(key) || !isExcused(flow, name)) {
      const detail = cases.find(hasFailed)?.message;
      const hint = outcome === "missing" && problems.length < 10 ? nearName(name, head) : "";
      problems.push({ text: `Flow ${flow.id}: "${name}" ${ENDINGS[outcome]}.${hint}`, file: flow.listedIn, detail });
    }
  }
  if (problems.length === 0)
    return finding("flows", "pass", `The tests of ${plural(proven.size, "flow")} ran and passed.`);
  const fix =
    "Make each of these tests run and pass under the name that its flow gives. List an old one that is meant to go under `retires`.";
  return finding("flows", "fail", headline(problems), { problems, fix });
}

const ENDINGS = { failed: "failed", skipped: "was skipped or is expected to fail", missing: "did not run" };

function nearName(name: string, { tests }: Results): string {
  const names = tests.slice(0, MAX_NAMES_TO_COMPARE).map((test) => test.name);
  const near = nearest(name.split("::").at(-1) ?? name, names);
  return near ? ` The nearest name in the report is "${near}".` : "";
}
