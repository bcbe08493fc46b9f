import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { type Contexts, interpolate, interpolateEach } from "./expressions.ts";
import type { Job } from "./job.ts";
import type { Step } from "./workflow.ts";

/** The files of a JavaScript action: its action.yml and its entry point. */
export interface ActionSource {
  manifest: string;
  main: string;
}

export interface StepSetting {
  job: Job;
  contexts: Contexts;
  env: Record<string, string>;
  sources: Record<string, ActionSource>;
}

const MAX_SUMMARY_BYTES = 1024 * 1024;
const CHECKOUT = `
git init -q .
git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
login=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\\n')
git -c http.extraHeader="Authorization: Basic $login" fetch -q origin "\${INPUT_REF:-$GITHUB_SHA}"
git checkout -q --detach FETCH_HEAD`;

export function pdlcAction(): ActionSource {
  const project = fileURLToPath(new URL("../../..", import.meta.url));
  const dist = path.resolve(project, process.env.PDLC_DIST ?? "dist");
  return { manifest: path.join(project, "action.yml"), main: path.join(dist, "action.cjs") };
}

/** Reads `name=value` and `name<<delimiter` entries. */
function parseFileCommands(text: string): Record<string, string> {
  const entries: Record<string, string> = {};
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    if (lines[index] === "") continue;
    const [, name, sign, rest = ""] = /^(.+?)(=|<<)(.*)$/s.exec(lines[index]!) ?? [];
    if (!name) throw new Error(`Invalid format '${lines[index]}'`);
    const end = sign === "<<" ? lines.indexOf(rest, index + 1) : index;
    if (end < 0) throw new Error(`Matching delimiter not found '${rest}'`);
    entries[name] = sign === "<<" ? lines.slice(index + 1, end).join("\n") : rest;
    index = end;
  }
  return entries;
}

async function programOf(step: Step, { contexts, sources }: StepSetting, scriptFile: string) {
  const bash = async (script: string, inputs: Record<string, string> = {}) => {
    await writeFile(scriptFile, script);
    return {
      file: "bash",
      args: [...(step.shell ? ["--noprofile", "--norc", "-o", "pipefail"] : []), "-e", scriptFile],
      inputs,
    };
  };
  if (!step.uses) return bash(interpolate(step.run!, contexts));
  if (step.uses.startsWith("actions/checkout@")) {
    return bash(CHECKOUT, interpolateEach({ token: "${{ github.token }}", ...step.with }, contexts));
  }
  const source = sources[step.uses];
  if (!source) throw new Error(`Unable to resolve action ${step.uses}`);
  if (!existsSync(source.main)) throw new Error(`File not found: '${source.main}'. Bundle the action first.`);
  const declared: Record<string, { default?: string | number | boolean }> =
    parse(await readFile(source.manifest, "utf8")).inputs ?? {};
  const unknown = Object.keys(step.with).filter((name) => !Object.hasOwn(declared, name));
  if (unknown.length > 0) throw new Error(`Unexpected input(s) '${unknown.join("', '")}' for ${step.uses}`);
  const defaults = Object.fromEntries(
    Object.entries(declared).map(([name, input]) => [name, String(input.default ?? "")]),
  );
  const inputs = { ...interpolateEach(defaults, { github: contexts.github }), ...interpolateEach(step.with, contexts) };
  return { file: process.execPath, args: [source.main], inputs };
}

/** Runs one step, and reads back the files through which it speaks to the runner. */
export async function runStep(step: Step, setting: StepSetting) {
  const { job, env, contexts } = setting;
  const despiteCancel = job.stopped.aborted;
  const fileFor = (name: string) => path.join(env.RUNNER_TEMP!, `_step-${job.steps.length}-${name}`);
  const files = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];
  await Promise.all(files.map((name) => writeFile(fileFor(name), "")));
  const { file, args, inputs } = await programOf(step, setting, fileFor("script"));
  if (step.uses) job.inputs = inputs;
  job.env = {
    ...env,
    ...interpolateEach(step.env, contexts),
    ...Object.fromEntries(
      Object.entries(inputs).map(([name, value]) => [`INPUT_${name.replaceAll(" ", "_").toUpperCase()}`, value]),
    ),
    ...Object.fromEntries(files.map((name) => [name, fileFor(name)])),
  };

  const heard = job.commands.length;
  const cwd = path.resolve(env.GITHUB_WORKSPACE!, step["working-directory"] ?? "");
  const succeeded = await job.spawn(file, args, cwd, despiteCancel);
  job.output.endStep();
  const read = (name: string) => (job.killed ? "" : readFile(fileFor(name), "utf8"));
  const summary = await read("GITHUB_STEP_SUMMARY");
  if (Buffer.byteLength(summary) <= MAX_SUMMARY_BYTES) job.summary += job.output.mask(summary);
  else job.output.say("##[error]$GITHUB_STEP_SUMMARY upload aborted, supports content up to a size of 1024k");
  const printed = job.commands.slice(heard).filter(({ name }) => name === "set-output");
  return {
    succeeded,
    outputs: {
      ...Object.fromEntries(printed.map(({ properties, message }) => [properties.name, message])),
      ...parseFileCommands(await read("GITHUB_OUTPUT")),
    },
    exported: parseFileCommands(await read("GITHUB_ENV")),
    paths: (await read("GITHUB_PATH")).split("\n").filter(Boolean),
  };
}
