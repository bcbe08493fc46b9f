import { parseDocument } from "yaml";
import type { MANAGERS } from "../agents/roles/writers.ts";
import { CONFIG_PATH } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { groupBy } from "../core/lists.ts";
import { clipMiddle } from "../core/text.ts";
import { classifier } from "../gate/paths.ts";
import { done } from "../run/history.ts";
import type { Equipment } from "../run/outcomes.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { StepContext, StepRunner } from "./context.ts";

/** Shell lines that record the packages in "$@" in the manifest and the lockfile, running none of their code. */
const ADD: Record<(typeof MANAGERS)[number], (dev: boolean) => string> = {
  npm: (dev) =>
    `test -f package.json || echo '{"private":true,"type":"module"}' > package.json; npm install --ignore-scripts --package-lock-only ${dev ? "--save-dev" : ""} -- "$@"`,
  pnpm: (dev) =>
    `test -f package.json || pnpm init; pnpm add --ignore-scripts --lockfile-only --ignore-workspace-root-check ${dev ? "--save-dev" : ""} "$@"`,
  yarn: (dev) => `YARN_IGNORE_SCRIPTS=true YARN_ENABLE_SCRIPTS=false yarn add ${dev ? "--dev" : ""} "$@"`,
  uv: (dev) => `test -f pyproject.toml || uv init --bare; uv add --no-sync ${dev ? "--dev" : ""} "$@"`,
  poetry: (dev) => `test -f pyproject.toml || poetry init -n; poetry add --lock ${dev ? "--group dev" : ""} "$@"`,
  pip: () =>
    `if [ -n "$(tail -c1 requirements.txt 2>/dev/null)" ]; then echo >> requirements.txt; fi; printf '%s\\n' "$@" >> requirements.txt`,
  cargo: (dev) =>
    `test -f Cargo.toml || cargo init --vcs none --name app; cargo add ${dev ? "--dev" : ""} "$@" && cargo fetch`,
  go: () => `test -f go.mod || go mod init app; go get "$@"`,
};

/** A registry's package, with at most a version: no option, address or path. */
export function isPackageName(name: string): boolean {
  return /^(@[\w.-]+\/)?\w[\w.\-/]*(\[[\w,-]+\])?((@|[=~<>!]=)[\w.^~*+,<>=-]+)?$/.test(name) && !name.includes("..");
}

/** Adds what a maintainer approved. It starts from the trusted commit, so the network never meets an Actor's edits. */
export const equip: StepRunner<"equip"> = async ({ proposal }, context) => {
  const { state, repository, workshop } = context;
  const equipment = done(state, "design").find(({ id }) => id === proposal)?.outcome.equipment;
  if (!equipment) throw new Error(`Step ${proposal} proposed nothing.`);
  const trusted = await workshop.trustedCommit(context);
  const withPackages = await workshop.throwaway(trusted, (workspace) => addPackages(workspace, equipment, context));
  const config = equipment.config && {
    [CONFIG_PATH]: overlay(await repository.readFile(trusted, CONFIG_PATH), equipment.config),
  };
  const commit = await repository.commit(
    await repository.editTree(withPackages, config || {}),
    [trusted],
    "Add the approved dependencies and configuration",
  );
  return { outcome: { kind: "equip", commit }, land: commit };
};

async function addPackages(
  workspace: Workspace,
  { dependencies }: Equipment,
  { config, signal }: StepContext,
): Promise<string> {
  for (const [first, ...others] of groupBy(dependencies, ({ manager, dev }) => `${manager} ${dev}`).values()) {
    if (!first) continue;
    const names = [first, ...others].map(({ name }) => name);
    const script = ADD[first.manager as keyof typeof ADD](first.dev);
    const { exitCode, output } = await workspace.exec(["sh", "-c", script, "sh", ...names], { network: true, signal });
    if (exitCode === 0) continue;
    throw new PdlcError(
      `${first.manager} could not add ${names.join(", ")}:\n\n~~~~\n${clipMiddle(output, 2000)}\n~~~~`,
      `Install ${first.manager} in the workflow's work job, or choose other packages with \`/pdlc revise <text>\`.`,
    );
  }
  const paths = classifier(config);
  return workspace.worktree.snapshot((file) => paths.isManifest(file));
}

/** The approved keys, laid over whatever the repository already configures. */
function overlay(existing: string | undefined, approved: string): string {
  if (!existing?.trim()) return approved;
  const document = parseDocument(existing);
  for (const [section, keys] of Object.entries(parseDocument(approved).toJS() as Record<string, object>)) {
    if (document.getIn([section]) === null) document.delete(section);
    for (const [key, value] of Object.entries(keys)) document.setIn([section, key], value);
  }
  return document.toString({ lineWidth: 0 });
}
