import { parse } from "yaml";
import { configJsonSchema, SCHEMA_PATH } from "../config/json-schema.ts";
import { CONFIG_PATH, parseConfig } from "../config/schema.ts";
import { LABEL } from "../run/identity.ts";
import { signIn } from "./account.ts";
import { readCi } from "./ci.ts";
import { applyChanges, type FileChange, planAddition, planOwnFile, readIfThere } from "./files.ts";
import issueForm from "./forms/pdlc.yml?raw";
import { addHooks } from "./hooks.ts";
import { readImports } from "./imports.ts";
import { type Lesson, learn } from "./learn.ts";
import { offerSettings, type SettingOutcome } from "./offers.ts";
import { findRecipes } from "./recipes/index.ts";
import { SECRET } from "./settings.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";
import { isUntouched, stamped, UNSEALED } from "./stamp.ts";
import type { Talk } from "./talk.ts";
import { checkActionOwner } from "./workflow-checks.ts";
import { renderWorkflows, WORKFLOW } from "./workflows.ts";

interface InitChoices {
  dryRun: boolean;
  gateOnly: boolean;
  hooks: boolean;
}

interface InitResult {
  /** False if the gate cannot pass yet, or GitHub refused a step. */
  ready: boolean;
  kinds: string[];
  files: Omit<FileChange, "text">[];
  github: SettingOutcome[];
  next: string[];
}

const ISSUE_FORM = ".github/ISSUE_TEMPLATE/pdlc.yml";

/** Sets pdlc up in the checkout around `cwd`. */
export async function initialise(
  cwd: string,
  choices: InitChoices,
  talk: Talk,
  scratch: string,
  signal: AbortSignal,
): Promise<InitResult> {
  const { dryRun, gateOnly } = choices;
  const snapshot = await takeSnapshot(cwd, scratch);
  const { top, project } = snapshot;
  const present = await readIfThere(top, CONFIG_PATH);
  const hasTestCommand = parseConfig(present).commands.test !== undefined;
  const [ci, imported] = [readCi(project), readImports(project)];
  const recipes = findRecipes(project, ci, imported);
  const kinds = recipes.map(({ kind, folder }) => (folder ? `${kind}, in ${folder}` : kind));
  talk.say(
    "good",
    kinds.length > 0 ? `Found: ${[...kinds, ...imported.files].join("; ")}.` : "Found no project that pdlc knows.",
  );

  const workflows = renderWorkflows({
    toolchain: recipes.flatMap(({ toolchain }) => toolchain),
    ci: ci.names,
    gateOnly,
  });
  const yaml = Object.entries({ ...workflows, ...(!gateOnly && { [ISSUE_FORM]: issueForm }) });
  const own = {
    [SCHEMA_PATH]: `${JSON.stringify({ $comment: UNSEALED, ...configJsonSchema() }, null, 2)}\n`,
    ...Object.fromEntries(yaml.map(([file, text]) => [file, stamped(text)])),
  };
  const isOpen = present === undefined || isUntouched(present);
  if (!isOpen) talk.say("note", `${CONFIG_PATH} is yours, and stays as it is. \`pdlc doctor\` tries its commands.`);
  else if (ci.services.length > 0)
    talk.say(
      "warn",
      `Your CI starts ${ci.services.join(", ")}. Tests that need that must have it in pdlc's work and judge jobs too, and its port in \`sandbox.ports\`.`,
    );
  const lesson = isOpen ? await learn(recipes, imported, own, { snapshot, scratch, talk, signal, dryRun }) : undefined;

  const changes = await planChanges(snapshot, lesson?.own ?? own, lesson?.additions ?? {});
  signal.throwIfAborted();
  if (!dryRun) await applyChanges(top, changes);
  const hooks = choices.hooks ? await addHooks(top, dryRun, talk) : [];
  tell([...changes, ...hooks], dryRun, talk);

  const key = process.env[SECRET]?.trim() ?? "";
  const github = await offerSettings(await signIn(top, process.env), { gateOnly, dryRun, key }, talk);
  const isWritten = changes.some(({ action }) => action === "created" || action === "updated");
  const faults = lesson?.faults ?? [];
  const hasTests = hasTestCommand || lesson?.configuration.commands.test !== undefined;
  const isOurs = changes.some(({ file, action }) => file === WORKFLOW && action !== "kept");
  const placeholder = isOurs ? checkActionOwner(parse(workflows[WORKFLOW] ?? "")) : undefined;
  const next = [
    ...faults,
    ...(hasTests || faults.length > 0
      ? []
      : [`Once there are tests, run \`pdlc init\` again, or set \`commands.test\` in ${CONFIG_PATH}.`]),
    ...(placeholder ? [`${placeholder.summary} ${placeholder.fix}`] : []),
    ...(isWritten
      ? [dryRun ? "Run this again without --dry-run." : "Commit these files, and bring them to the default branch."]
      : []),
    ...github.flatMap((setting) => setting.next ?? []),
    gateOnly
      ? "Open a pull request, or run `pdlc gate` on a branch."
      : `Give an issue the label \`${LABEL}\`, or try \`pdlc run "<request>"\`.`,
  ];
  const ready = faults.length === 0 && github.every(({ outcome }) => outcome !== "failed");
  return { ready, kinds, files: [...changes, ...hooks].map(({ file, action }) => ({ file, action })), github, next };
}

async function planChanges(
  { top, repository, commit }: Snapshot,
  own: Lesson["own"],
  additions: Lesson["additions"],
): Promise<FileChange[]> {
  const before = await repository.readFiles(commit, Object.keys(additions));
  return Promise.all([
    ...Object.entries(own).map(async ([file, text]) => planOwnFile(file, text, await readIfThere(top, file))),
    ...Object.entries(additions).map(async ([file, text]) =>
      planAddition(file, text, before.get(file), await readIfThere(top, file)),
    ),
  ]);
}

function tell(changes: readonly FileChange[], dryRun: boolean, talk: Talk): void {
  const config = changes.find(({ file, action }) => file === CONFIG_PATH && action !== "unchanged");
  if (config && dryRun) talk.say("note", `${CONFIG_PATH} would hold:`, config.text.trimEnd());
  talk.say(
    "good",
    dryRun ? "Nothing was written. Without --dry-run:" : "Files:",
    changes.map(({ action, file }) => `${action.padEnd(9)}  ${file}`).join("\n"),
  );
  for (const { file } of changes.filter(({ action }) => action === "kept"))
    talk.say(
      "warn",
      `${file} has edits of yours, so it stays. For init's version, move it away and run \`pdlc init\` again.`,
    );
}
