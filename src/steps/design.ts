import { stringify } from "yaml";
import { type ArchitectResult, architect, NEW_PROJECT } from "../agents/roles/writers.ts";
import { readTools } from "../agents/tools/index.ts";
import { parseConfig } from "../config/schema.ts";
import { explain } from "../core/errors.ts";
import { groupBy } from "../core/lists.ts";
import { approvedEquipment, latest } from "../run/history.ts";
import { specFolderOf } from "../run/names.ts";
import type { Equipment } from "../run/outcomes.ts";
import type { Task } from "../spec/types.ts";
import { renderTasks } from "../spec/write.ts";
import { blocks, bullets, code, fenced, inline, table } from "../view/markdown.ts";
import { prose } from "../view/prose.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { isPackageName } from "./equip.ts";
import { noteText, writerPack } from "./pack.ts";
import { combineTasks, loadSpec, makePlan, planningComplaint, taskEdits } from "./planning.ts";
import { basisOf } from "./starting-files.ts";

const SKETCH = /^\s*(flowchart|graph|sequenceDiagram|classDiagram|stateDiagram|erDiagram)\b/;

export const writeDesign: StepRunner<"design"> = async ({ notes }, context) => {
  const { state, config, repository, head, workshop } = context;
  const needsProject = !config.commands.test;
  const { questions = [] } = latest(state, "requirements")?.outcome ?? {};
  const files = basisOf(state);
  const [{ criteria, tasks: before }, shown] = await Promise.all([
    loadSpec(context),
    writerPack(context, { files: needsProject ? [".github/workflows/pdlc.yml", ...files] : files }),
  ]);
  const isRevision = before.length > 0;
  const brief = [
    isRevision ? "Revise the design and the tasks above to fit the requirements." : "Write the design and the tasks.",
    `The criteria are ${criteria.map(({ id }) => id).join(", ")}.`,
    needsProject ? NEW_PROJECT : `The project's commands: ${JSON.stringify(config.commands)}`,
    questions.length > 0 && `Open questions:\n${questions.map((question) => `- ${question}`).join("\n")}`,
    noteText(notes),
  ];
  const tasksOf = (result: ArchitectResult): Task[] => combineTasks(state, before, result.tasks, criteria);
  const result = await workshop.bare(head, (open) =>
    context.play(architect, "architect", {
      ...shown,
      brief: brief.filter(Boolean).join("\n"),
      tools: readTools(open),
      async check(draft) {
        const faults = [
          planningComplaint(tasksOf(draft), criteria),
          !SKETCH.test(draft.sketch) && "The sketch must be Mermaid source, starting with `flowchart TD`.",
          draft.rulings.length < questions.length && `Each of the ${questions.length} open questions needs one ruling.`,
          ...draft.dependencies.map(
            ({ name }) =>
              !isPackageName(name) && `${name} is no package of a registry: give a name, and at most a version.`,
          ),
          needsProject && projectComplaint(draft),
        ];
        return faults.filter(Boolean).join("\n") || undefined;
      },
    }),
  );

  const tasks = tasksOf(result);
  const design = renderDesign(state.origin.title, result, tasks);
  const edits = { [`${specFolderOf(state)}/design.md`]: design, ...(await taskEdits(context, criteria, tasks)) };
  const { rulings, tradeOffs, traits } = result;
  return {
    outcome: {
      kind: "design",
      plan: makePlan(state, criteria, tasks),
      design,
      tasks: renderTasks(tasks),
      rulings,
      tradeOffs,
      traits,
      equipment: equipmentOf(result, context),
    },
    land: await repository.commitEdits(
      head,
      edits,
      isRevision ? "Revise the design and the tasks" : "Write the design and the tasks",
    ),
  };
};

function configText({ junit, coverage, ports, ...commands }: NonNullable<ArchitectResult["project"]>): string {
  return stringify(
    { commands, reports: { junit, coverage }, ...(ports.length > 0 && { sandbox: { ports } }) },
    { lineWidth: 0 },
  );
}

function projectComplaint({ project }: ArchitectResult): string | undefined {
  if (!project) return "The project has no test command, so `project` is needed.";
  if (!project.testFiles.includes("{files}")) return "`testFiles` must hold {files}.";
  try {
    parseConfig(configText(project));
    return undefined;
  } catch (error) {
    return explain(error);
  }
}

/** Only what has not been approved and added before. */
function equipmentOf(
  { dependencies, project, workflowPatch }: ArchitectResult,
  { state, config }: StepContext,
): Equipment | undefined {
  const added = approvedEquipment(state);
  const equipment = {
    dependencies: dependencies.filter(
      ({ name }) => !added.some((earlier) => earlier.dependencies.some((one) => one.name === name)),
    ),
    config: project && !config.commands.test ? configText(project) : undefined,
    workflowPatch: added.some((earlier) => earlier.workflowPatch === workflowPatch) ? undefined : workflowPatch,
  };
  return equipment.dependencies.length > 0 || equipment.config || equipment.workflowPatch ? equipment : undefined;
}

function renderDesign(title: string, result: ArchitectResult, tasks: readonly Task[]): string {
  const line = (text: string): string => inline(text, Number.POSITIVE_INFINITY);
  const whole = (text: string): string => prose(text, Number.POSITIVE_INFINITY);
  const owners = groupBy(
    tasks.flatMap(({ id, files }) => files.map((file) => ({ id, file }))),
    ({ file }) => file,
  );
  const sections = {
    Approach: blocks(whole(result.approach), fenced(result.sketch, "mermaid")),
    Stack: blocks(
      whole(result.stack),
      bullets(
        result.dependencies.map(({ name, reason }) => `New: ${code(name)}. ${line(reason)}`),
        100,
      ),
    ),
    "Data model": whole(result.dataModel),
    API: whole(result.api),
    Files: table(
      ["File", "Tasks"],
      [...owners].map(([file, own]) => [code(file), own.map(({ id }) => id).join(", ")]),
      Number.POSITIVE_INFINITY,
    ),
    Rulings: bullets(result.rulings.map(({ question, ruling }) => `**${line(question)}** ${line(ruling)}`)),
    "Trade-offs": bullets(
      result.tradeOffs.map(({ decision, alternatives, reason }) =>
        line(`${decision} Rather than: ${alternatives} Because: ${reason}`),
      ),
    ),
  };
  return `${blocks(`# Design: ${line(title)}`, ...Object.entries(sections).map(([name, body]) => body && `## ${name}\n\n${body.trim()}`))}\n`;
}
