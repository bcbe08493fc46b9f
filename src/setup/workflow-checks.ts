import { parse } from "yaml";
import { unique } from "../core/lists.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { dataIn, entriesAt, keysAt, type Project, textsAt, valueAt } from "./project.ts";
import { SIGNAL_WORKFLOW, WORKFLOW } from "./workflows.ts";

const REWRITE = "or move the file away and run `pdlc init` for a new one.";

/** The inputs by which a workflow gives pdlc a model. With none, it serves only the gate. */
export function modelInputs(project: Project): Map<string, unknown> {
  const inputs = stepsOf(dataIn(project, WORKFLOW), "work").flatMap((step) => entriesAt(step, "with"));
  return new Map(inputs.filter(([name]) => name.startsWith("anthropic-")));
}

/** Only a release knows which repository hosts the action. Any other build's templates name a placeholder. */
export function checkActionOwner(workflow: unknown): Diagnosis | undefined {
  const action = actionsIn(workflow).find((name) => name.startsWith("your-org/"));
  if (!action) return undefined;
  return {
    id: "workflows",
    status: "warn",
    summary: `${action} is a placeholder, since this pdlc was not installed from a release.`,
    fix: `Before you push ${WORKFLOW}, replace ${action} in it with a repository where you have released pdlc. pdlc's README says how to release it.`,
  };
}

/** Compares the workflows with those that this version of init would write. Anything more in them is the person's. */
export function checkWorkflows(project: Project, wanted: Record<string, string>): Diagnosis[] {
  const absent = Object.keys(wanted).find((file) => !project.has(file));
  if (absent) return [{ id: "workflows", status: "fail", summary: `There is no ${absent}.`, fix: "Run `pdlc init`." }];
  const [own, model]: unknown[] = [dataIn(project, WORKFLOW), parse(wanted[WORKFLOW] ?? "")];
  const lacks = Object.entries(wanted).flatMap(([file, text]) =>
    lackedBy(dataIn(project, file), parse(text)).map((part) => `${part} in ${file}`),
  );
  const names = textsAt(own, "on", "workflow_run", "workflows");
  const [signal = SIGNAL_WORKFLOW] = textsAt(dataIn(project, SIGNAL_WORKFLOW), "name");
  if (signal !== "pdlc-signal" || !names.includes(signal)) lacks.push("the name `pdlc-signal`, in both files");
  const unheard = textsAt(model, "on", "workflow_run", "workflows").filter((name) => !names.includes(name));
  const [expected = ""] = actionsIn(model);
  const used = actionsIn(own);
  const major = (action: string): string | undefined => /@(v\d+)(\.|$)/.exec(action)?.[1];
  const isStale =
    used.length > 1 || used.some((action) => major(action) !== undefined && major(action) !== major(expected));

  const diagnosis = (status: Diagnosis["status"], summary: string, fix?: string): Diagnosis => ({
    id: "workflows",
    status,
    summary,
    fix,
  });
  const findings = [
    isStale &&
      diagnosis(
        "fail",
        `The jobs use ${used.join(" and ")}; this pdlc goes with ${expected}.`,
        `Use that in every job, ${REWRITE}`,
      ),
    lacks.length > 0 &&
      diagnosis("fail", `This version of pdlc needs ${lacks.join("; ")}.`, `Add what is missing, ${REWRITE}`),
    lacks.length === 0 &&
      unheard.length > 0 &&
      diagnosis(
        "warn",
        `pdlc does not hear when ${unheard.join(", ")} fails.`,
        `Add it to \`on.workflow_run.workflows\` in ${WORKFLOW}.`,
      ),
  ].filter((finding) => finding !== false);
  return [
    ...(findings.length > 0 ? findings : [diagnosis("pass", `Both are complete, and use ${used.join()}.`)]),
    checkPermissions(own, model, modelInputs(project)),
  ];
}

function checkPermissions(own: unknown, model: unknown, inputs: ReadonlyMap<string, unknown>): Diagnosis {
  const granted = (job: string, scope: string): unknown => {
    const given = valueAt(own, "jobs", job, "permissions") ?? valueAt(own, "permissions");
    return typeof given === "string" ? given.replace("-all", "") : valueAt(given, scope);
  };
  // Only the App and the keyless sign-in ask for an identity token.
  const needs = keysAt(model, "jobs")
    .flatMap((job) => entriesAt(model, "jobs", job, "permissions").map(([scope, level]) => ({ job, scope, level })))
    .filter(({ scope }) => scope !== "id-token");
  if (inputs.has("anthropic-federation-rule-id")) needs.push({ job: "work", scope: "id-token", level: "write" });
  const lacking = needs.filter(
    ({ job, scope, level }) => valueAt(own, "jobs", job) && ![level, "write"].includes(granted(job, scope)),
  );
  const fail = (summary: string, fix: string): Diagnosis => ({ id: "permissions", status: "fail", summary, fix });
  if (lacking.length > 0) {
    const listed = lacking.map(({ job, scope, level }) => `\`${scope}: ${String(level)}\` for ${job}`);
    return fail(`The jobs lack ${listed.join(", ")}.`, `Add that under the job's \`permissions\` in ${WORKFLOW}.`);
  }
  const judge = valueAt(own, "jobs", "judge") ?? {};
  if (
    /"write(-all)?"/.test(JSON.stringify(valueAt(judge, "permissions") ?? valueAt(own, "permissions") ?? "")) ||
    /\bsecrets\.(?!GITHUB_TOKEN)/.test(JSON.stringify(judge))
  )
    return fail(
      "The judge job runs pull requests' code, and holds a write permission or a secret.",
      `Take that from it in ${WORKFLOW}.`,
    );
  return { id: "permissions", status: "pass", summary: "Each job has what it needs, and the judge can only read." };
}

function lackedBy(own: unknown, model: unknown): string[] {
  const missing = (label: string, read: (workflow: unknown) => string[]): string[] =>
    read(model).flatMap((name) => (read(own).includes(name) ? [] : [`the ${label} \`${name}\``]));
  return [
    ...missing("job", (workflow) => keysAt(workflow, "jobs")),
    ...missing("trigger", (workflow) =>
      keysAt(workflow, "on").flatMap((event) => [
        event,
        ...textsAt(workflow, "on", event, "types").map((type) => `${event}: ${type}`),
      ]),
    ),
    ...missing("input", (workflow) => keysAt(workflow, "on", "workflow_dispatch", "inputs")),
  ];
}

function stepsOf(workflow: unknown, job: string): unknown[] {
  return entriesAt(workflow, "jobs", job, "steps").map(([, step]) => step);
}

/** The spellings of pdlc's own action, which is the one that takes a `job`. */
function actionsIn(workflow: unknown): string[] {
  const steps = keysAt(workflow, "jobs").flatMap((job) => stepsOf(workflow, job));
  return unique(steps.filter((step) => valueAt(step, "with", "job")).flatMap((step) => textsAt(step, "uses")));
}
