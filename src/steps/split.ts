import { splitter } from "../agents/roles/splitter.ts";
import { readTools } from "../agents/tools/index.ts";
import { PdlcError } from "../core/errors.ts";
import { clarifications, revisions } from "../director/opening.ts";
import { featureFaults, orderFeatures } from "../spec/features.ts";
import type { StepContext, StepRunner, Tracker } from "./context.ts";
import { noteText, writerPack } from "./pack.ts";
import { loadSpec } from "./planning.ts";

export function trackerOf({ tracker }: StepContext): Tracker {
  if (tracker) return tracker;
  throw new PdlcError("Sub-issues need GitHub, and this run has none.", "Start one run for each feature instead.");
}

/** Divides the request, and its spec if it has one, into features. */
export const split: StepRunner<"split"> = async (step, context) => {
  const { state, config, head, workshop } = context;
  trackerOf(context);
  const [{ criteria }, shown] = await Promise.all([loadSpec(context), writerPack(context)]);
  const advice = state.requests.find(({ key }) => key === step.request)?.text;
  const needsProject = !config.commands.test;
  const brief = [
    "Split the request.",
    criteria.length > 0 ? `The criteria are ${criteria.map(({ id }) => id).join(", ")}.` : "It has no criteria yet.",
    needsProject && "The project has no test command. The first feature sets it up, and all others come after it.",
    noteText([...clarifications(state), ...revisions(state)]),
    advice && `A maintainer adds: ${advice}`,
  ];
  const { features: drafts, reason } = await workshop.bare(head, (open) =>
    context.play(splitter, "architect", {
      ...shown,
      brief: brief.filter(Boolean).join("\n"),
      tools: readTools(open),
      check: async ({ features }) => featureFaults(features, criteria).join("\n") || undefined,
    }),
  );
  const features = drafts.map((draft, index) => ({
    ...draft,
    title: draft.title.replace(/\s+/g, " ").trim(),
    criteria: criteria.flatMap(({ id, text }) => (draft.criteria.includes(id) ? text : [])),
    // Side by side, each would choose a stack of its own.
    after: needsProject && index > 0 && draft.after.length === 0 ? [1] : draft.after,
  }));
  return { outcome: { kind: "split", features: orderFeatures(features), reason } };
};

export const delegate: StepRunner<"delegate"> = async (_step, context) => ({
  outcome: { kind: "delegate", issues: await trackerOf(context).openParts(context.state) },
});
