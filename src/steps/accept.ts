import { clipMiddle } from "../core/text.ts";
import { runCommands } from "../evidence/commands.ts";
import { openLocator, resultsOf } from "../evidence/test-files.ts";
import { viewOfWorktree } from "../evidence/views.ts";
import { outcomeOf } from "../gate/checks/flows.ts";
import { classifier } from "../gate/paths.ts";
import { failedCommands } from "../gate/runs.ts";
import { planOf } from "../run/history.ts";
import type { OutcomeOf } from "../run/outcomes.ts";
import type { Flow } from "../spec/types.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { loadFlows } from "./planning.ts";

type Checked = Pick<OutcomeOf<"accept">, "passed" | "faults">;

const DETAIL_CHARACTERS = 4000;

/** After the merge: the spec's flows, or the configured acceptance command, against a ref or a deployment. */
export const accept: StepRunner<"accept"> = async ({ target }, context) => {
  const { state, config, repository, trunk, workshop } = context;
  const refuse = (refusal: string): { outcome: OutcomeOf<"accept"> } => ({
    outcome: { kind: "accept", commit: "", passed: [], faults: [], manual: [], refusal },
  });
  const [name = ""] = target.split(/\s/);
  const isDeployment = /^https?:\/\//i.test(name);
  if (isDeployment && !config.commands.accept)
    return refuse(
      "Checking a deployment needs `commands.accept` in `.pdlc/config.yml`, which finds its address in `$PDLC_TARGET`.",
    );
  const commit = name === "" || isDeployment ? trunk : await context.resolve(name);
  if (!commit) return refuse(`There is no branch, tag or full commit id called ${name}.`);
  const { flows } = await loadFlows(context, commit);
  if (flows.length === 0) return refuse(`${name || state.base} does not hold this change's flows.`);

  // Code that has been merged is the trunk's own, so it is set up as such, and it may reach a deployment.
  const site = { ...context, trunk: (await repository.contains(trunk, commit)) ? commit : trunk, head: commit };
  const checked = await workshop.ready(site, commit, (workspace) =>
    config.commands.accept
      ? byCommand(workspace, config.commands.accept, name || commit, isDeployment, context)
      : byFlows(workspace, flows, context),
  );
  const texts = new Map(planOf(state)?.criteria.map(({ id, text }) => [id, text]));
  const manual = flows.flatMap(({ covers, manual: why }) =>
    why ? `${covers.map((id) => `${id} ${texts.get(id) ?? ""}`).join(" ")} (${why})` : [],
  );
  return { outcome: { kind: "accept", commit, manual, ...checked } };
};

async function byCommand(
  workspace: Workspace,
  command: string,
  target: string,
  network: boolean,
  { signal }: StepContext,
): Promise<Checked> {
  const { exitCode, output } = await workspace.shell(command, { env: { PDLC_TARGET: target }, network, signal });
  if (exitCode === 0) return { passed: [`The acceptance command, against ${target}`], faults: [] };
  return {
    passed: [],
    faults: [
      { title: `The acceptance command fails against ${target}`, detail: clipMiddle(output, DETAIL_CHARACTERS) },
    ],
  };
}

async function byFlows(
  workspace: Workspace,
  flows: readonly Flow[],
  { config, signal }: StepContext,
): Promise<Checked> {
  const run = await runCommands(workspace, config, { steps: ["build", "test", "e2e"], signal });
  if (!run.tests) {
    const detail = [run.testsFault?.cause, ...failedCommands(run).map(({ output }) => output)].join("\n");
    return {
      passed: [],
      faults: [{ title: "The tests could not be run", detail: clipMiddle(detail, DETAIL_CHARACTERS) }],
    };
  }
  const { find } = resultsOf(
    run.tests,
    await openLocator(await viewOfWorktree(workspace.worktree), classifier(config), new Set()),
  );
  const checked: Checked = { passed: [], faults: [] };
  for (const { id, covers, tests } of flows.filter((flow) => flow.tests.length > 0)) {
    const unmet = tests.filter((test) => outcomeOf(find(test)) !== "passed");
    const lines = unmet.map((test) =>
      [`${test}: ${outcomeOf(find(test))}`, ...find(test).flatMap(({ message }) => message ?? [])].join("\n"),
    );
    if (unmet.length === 0) checked.passed.push(`${id} (${covers.join(", ")})`);
    else
      checked.faults.push({
        title: `The flow ${id} fails (${covers.join(", ")})`,
        detail: clipMiddle(lines.join("\n\n"), DETAIL_CHARACTERS),
      });
  }
  return checked;
}
