import { duration, usd } from "../../core/format.ts";
import { groupBy, sum } from "../../core/lists.ts";
import { clip, plural } from "../../core/text.ts";
import { redChecks } from "../../gate/reading.ts";
import { landings, pathOf } from "../../run/history.ts";
import type { RunState, StepRecord } from "../../run/state.ts";
import type { Job } from "../../run/steps.ts";
import { blocks } from "../markdown.ts";
import { stageOf } from "../records.ts";
import { columns, indented, oneLine } from "./words.ts";

interface Figures {
  ms: number;
  agents: number;
  costUsd: number;
}

const CYCLES = { findings: "for findings", qa: "for failed checks", gate: "for a red gate" } as const;

interface Retro {
  runs: (Figures & { run: number; title: string; path: string | null; fixCycles: number })[];
  stages: (Figures & { stage: string })[];
  total: Figures;
  fixCycles: Record<keyof typeof CYCLES, number>;
  /** Each check that blocked a commit, once for each commit. */
  caught: { run: number; commit: string; check: string; summary: string }[];
}

/** Every figure comes from the logs' own stamps. Time is time in steps, so waiting for a person is left out. */
export function sumUp(states: readonly RunState[]): Retro {
  const steps = states.flatMap((state) => state.steps);
  const fixes = (some: readonly RunState[], ...kinds: Job["kind"][]): number =>
    some.flatMap(landings).filter(({ job }) => kinds.includes(job.kind)).length;
  return {
    runs: states.map((state) => ({
      run: state.origin.number,
      title: state.origin.title,
      path: pathOf(state) ?? null,
      fixCycles: fixes([state], "findings", "qa", "gate"),
      ...figuresOf(state.steps),
    })),
    stages: [...groupBy(steps, stageOf)].map(([stage, records]) => ({ stage, ...figuresOf(records) })),
    total: figuresOf(steps),
    fixCycles: { findings: fixes(states, "findings"), qa: fixes(states, "qa"), gate: fixes(states, "gate") },
    caught: states.flatMap(({ origin, verdicts }) => {
      const all = verdicts.flatMap(({ head, report }) =>
        redChecks(report).map(({ id, summary }) => ({ run: origin.number, commit: head, check: id, summary })),
      );
      return [...new Map(all.map((one) => [`${one.commit} ${one.check}`, one])).values()];
    }),
  };
}

export function retroText({ runs, stages, total, fixCycles, caught }: Retro): string {
  const cells = ({ ms, agents, costUsd }: Figures): string[] => [duration(ms), String(agents), usd(costUsd)];
  const figures = ["Time", "Agent runs", "Cost"];
  const cycles = Object.entries(fixCycles).map(([kind, count]) => `${count} ${CYCLES[kind as keyof typeof CYCLES]}`);
  const byRun = runs.map((run) => [
    `${run.run} ${clip(oneLine(run.title), 36)}`,
    run.path ?? "",
    String(run.fixCycles),
    ...cells(run),
  ]);
  const byStage = [...stages.map((stage) => [stage.stage, ...cells(stage)]), ["All", ...cells(total)]];
  const catches = caught.map(({ run, check, summary }) => [`run ${run}`, check, oneLine(summary)]);
  return blocks(
    `${plural(runs.length, "run")}: ${duration(total.ms)} in steps, for ${usd(total.costUsd)}.`,
    indented(columns([["Run", "Path", "Fix cycles", ...figures], ...byRun], 2)),
    indented(columns([["Stage", ...figures], ...byStage], 1)),
    `Fix cycles: ${cycles.join(", ")}.`,
    catches.length > 0 ? `What the gate caught:\n${indented(columns(catches))}` : "The gate blocked nothing.",
  );
}

/** A killed step is closed whenever the run is next resumed, so its stamps say nothing of its time. */
function figuresOf(records: readonly StepRecord[]): Figures {
  const timed = records.filter(({ failure }) => failure?.kind !== "lost");
  return {
    ms: sum(timed.map(({ started, ended }) => (ended ?? started).at - started.at)),
    agents: sum(records.map(({ agents }) => agents)),
    costUsd: sum(records.map(({ costUsd }) => costUsd)),
  };
}
