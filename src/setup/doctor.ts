import { checkModel } from "../agents/anthropic.ts";
import { ModelError } from "../agents/model.ts";
import { CONFIG_PATH, type Config, parseConfig } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { unique } from "../core/lists.ts";
import { bestRunner } from "../evidence/local.ts";
import type { GitHub } from "../github/client.ts";
import { signIn } from "./account.ts";
import { readCi } from "./ci.ts";
import { checkByRunning, checkSandbox } from "./command-checks.ts";
import { type Diagnosis, diagnosisOf } from "./diagnosis.ts";
import { readIfThere } from "./files.ts";
import { dataIn } from "./project.ts";
import { hasWorkflows, SECRET, SETTINGS, type Setting } from "./settings.ts";
import { takeSnapshot } from "./snapshot.ts";
import { checkActionOwner, checkWorkflows, modelInputs } from "./workflow-checks.ts";
import { renderWorkflows, WORKFLOW } from "./workflows.ts";

/** Checks the set-up of the checkout around `cwd`, and changes nothing. Each finding is told as it is made. */
export async function examine(
  cwd: string,
  scratch: string,
  signal: AbortSignal,
  tell: (finding: Diagnosis) => void,
): Promise<void> {
  const snapshot = await takeSnapshot(cwd, scratch);
  const { top, project } = snapshot;
  const check = async (id: string, look: () => Diagnosis[] | Promise<Diagnosis[]>): Promise<void> => {
    try {
      for (const finding of await look()) tell(finding);
    } catch (error) {
      if (!(error instanceof PdlcError)) throw error;
      tell(diagnosisOf(id, "fail", error));
    }
    signal.throwIfAborted();
  };
  let config: Config | undefined;
  let inputs = new Map<string, unknown>();
  let gateOnly = false;

  await check("configuration", async () => {
    const text = await readIfThere(top, CONFIG_PATH);
    if (text === undefined) throw new PdlcError(`There is no ${CONFIG_PATH}.`, "Run `pdlc init`.");
    config = parseConfig(text);
    return [{ id: "configuration", status: "pass", summary: `${CONFIG_PATH} is valid.` }];
  });
  await check("sandbox", async () =>
    config
      ? checkByRunning(snapshot, config, scratch, signal)
      : [checkSandbox(await bestRunner(parseConfig(undefined).sandbox)), unchecked("commands")],
  );
  await check("workflows", () => {
    inputs = modelInputs(project);
    gateOnly = project.has(WORKFLOW) && inputs.size === 0;
    const findings = checkWorkflows(project, renderWorkflows({ toolchain: [], ci: readCi(project).names, gateOnly }));
    const placeholder = checkActionOwner(dataIn(project, WORKFLOW));
    if (!placeholder) return findings;
    return [placeholder, ...findings.filter(({ id, status }) => id !== "workflows" || status !== "pass")];
  });
  await check("models", async () => [config ? await checkModels(config, gateOnly) : unchecked("models")]);
  await check("github", async () => {
    const github = await signIn(top, process.env);
    if (github instanceof PdlcError) return [diagnosisOf("github", "unknown", github)];
    const usesSecret = inputs.size === 0 || String(inputs.get("anthropic-api-key")).includes(SECRET);
    const needed = SETTINGS.filter(({ id, forGate }) => forGate || (!gateOnly && (id !== "secret" || usesSecret)));
    return Promise.all([checkActions(github), ...needed.map((setting) => checkSetting(setting, github))]);
  });
}

function unchecked(id: string): Diagnosis {
  return { id, status: "unknown", summary: "Not checked, for want of a configuration.", fix: "Mend that first." };
}

async function checkModels(config: Config, gateOnly: boolean): Promise<Diagnosis> {
  const [id, apiKey] = ["models", process.env[SECRET]?.trim()];
  if (gateOnly) return { id, status: "off", summary: "The workflow serves only the gate, which needs no model." };
  if (!apiKey)
    return {
      id,
      status: "unknown",
      summary: `${SECRET} is not set here.`,
      fix: "Set it to check the key and the models, and for `pdlc run`.",
    };
  const models = unique(Object.values(config.models).filter((value) => typeof value === "string"));
  try {
    for (const model of models) await checkModel({ apiKey, baseUrl: process.env.ANTHROPIC_BASE_URL }, model);
    return { id, status: "pass", summary: `The key in ${SECRET} may use ${models.join(", ")}.` };
  } catch (error) {
    return diagnosisOf(id, error instanceof ModelError && error.trouble !== "lasting" ? "unknown" : "fail", error);
  }
}

const AS_ADMIN = "Run this again as an admin of the repository.";

async function checkActions(github: GitHub): Promise<Diagnosis> {
  const { octokit, repo, defaultBranch, workflow } = github;
  const fail = (summary: string, fix: string): Diagnosis => ({ id: "actions", status: "fail", summary, fix });
  try {
    if (!(await hasWorkflows(github)))
      return fail(`The workflows are not on ${defaultBranch}.`, "Commit them, and merge or push them there.");
    const { state } = (await octokit.actions.getWorkflow({ ...repo, workflow_id: workflow })).data;
    if (state !== "active")
      return fail(`GitHub has turned ${workflow} off (${state}).`, "Enable it, in the Actions tab.");
    const { data } = await octokit.actions.getGithubActionsPermissionsRepository(repo);
    if (!data.enabled || data.allowed_actions === "local_only")
      return fail("The repository may not run pdlc's action.", "Allow it, under Settings, Actions, General.");
    return { id: "actions", status: "pass", summary: `The workflows are on ${defaultBranch}, and Actions is on.` };
  } catch (error) {
    return diagnosisOf("actions", "unknown", error, AS_ADMIN);
  }
}

async function checkSetting(setting: Setting, github: GitHub): Promise<Diagnosis> {
  const { id, whenSet, whenUnset, byHand } = setting;
  try {
    if (await setting.isSet(github)) return { id, status: "pass", summary: whenSet };
    return { id, status: "fail", summary: whenUnset, fix: `${byHand} \`pdlc init\` offers to do it.` };
  } catch (error) {
    return diagnosisOf(id, "unknown", error, AS_ADMIN);
  }
}
