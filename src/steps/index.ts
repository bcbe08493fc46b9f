import type { Step, StepKind } from "../run/steps.ts";
import { accept } from "./accept.ts";
import { build } from "./build.ts";
import { qa, retro } from "./closing.ts";
import type { StepContext, StepResult, StepRunner } from "./context.ts";
import { writeDesign } from "./design.ts";
import { equip } from "./equip.ts";
import { integrate } from "./integrate.ts";
import { draftContext, openBranch, openPull } from "./open.ts";
import { adoptSpec, cutRequirements, judgeProduct, writeRequirements } from "./requirements.ts";
import { review, rule } from "./review.ts";
import { delegate, split } from "./split.ts";
import { retarget, stack } from "./stack.ts";
import { triage } from "./triage.ts";

const RUNNERS: { [K in StepKind]: StepRunner<K> } = {
  branch: openBranch,
  pull: openPull,
  triage,
  context: draftContext,
  adopt: adoptSpec,
  requirements: writeRequirements,
  design: writeDesign,
  product: judgeProduct,
  cut: cutRequirements,
  equip,
  build,
  integrate,
  review,
  rule,
  qa,
  retro,
  accept,
  split,
  delegate,
  stack,
  retarget,
};

export function runStep(step: Step, context: StepContext): Promise<StepResult> {
  return (RUNNERS[step.kind] as StepRunner<StepKind>)(step, context);
}
