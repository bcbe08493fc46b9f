import picomatch from "picomatch";
import type { HubEvent } from "../github/model.ts";
import { Refusal } from "../github/refusal.ts";
import type { Trigger, Workflow } from "./workflow.ts";

const CODE_CHANGES = ["opened", "synchronize", "reopened"];
const MAX_CHAIN = 3;

/** What an event does to the workflows that listen for it. */
export function effectOf({ name, by, payload, pull, depth = 0 }: HubEvent): "starts" | "awaits approval" | "nothing" {
  if (name === "pull_request" && !pull?.mergeSha) return "nothing";
  if (depth > MAX_CHAIN) return "nothing";
  if (!by.job) return "starts";
  return name === "pull_request" && CODE_CHANGES.includes(payload.action) ? "awaits approval" : "nothing";
}

/** The last pattern that matches decides, and one that starts with `!` excludes. */
function selects(patterns: string[], value: string): boolean {
  const last = patterns.findLast((pattern) =>
    picomatch.isMatch(value, pattern.replace(/^!/, "").replace(/\*\*(?=[^/])/g, "**/*"), { dot: true }),
  );
  return last !== undefined && !last.startsWith("!");
}

function passes(trigger: Trigger, filter: "branches" | "tags" | "paths", value: string): boolean {
  const [only, ignored] = [trigger[filter], trigger[`${filter}-ignore`]];
  return (!only || selects(only, value)) && !(ignored && selects(ignored, value));
}

function passesRefFilters(trigger: Trigger, { name, ref, payload, pull }: HubEvent): boolean {
  const short = (full: string) => full.replace(/^refs\/\w+\//, "");
  if (name !== "push") {
    const branch = pull?.base ?? payload.workflow_run?.head_branch ?? short(payload.merge_group?.base_ref ?? ref);
    return passes(trigger, "branches", branch);
  }
  const has = (filter: "branches" | "tags") => filter in trigger || `${filter}-ignore` in trigger;
  const kind = ref.startsWith("refs/tags/") ? "tags" : "branches";
  return has(kind) ? passes(trigger, kind, short(ref)) : !has("branches") && !has("tags");
}

export async function listensFor(workflow: Workflow, event: HubEvent): Promise<boolean> {
  const trigger = workflow.on[event.name];
  if (!trigger) return false;
  const types = trigger.types ?? (event.name === "pull_request" ? CODE_CHANGES : undefined);
  if (types && !types.includes(event.payload.action)) return false;
  if (event.name === "workflow_run" && !trigger.workflows?.includes(event.payload.workflow.name)) return false;
  if (!passesRefFilters(trigger, event)) return false;
  if (!event.changedFiles || !(trigger.paths ?? trigger["paths-ignore"])) return true;
  return (await event.changedFiles()).some((file) => passes(trigger, "paths", file));
}

/** A dispatch's inputs, checked against the workflow file and filled with its defaults. */
export function dispatchInputs(workflow: Workflow | undefined, given: Record<string, unknown>): Record<string, string> {
  if (!workflow?.on.workflow_dispatch) throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
  const declared = workflow.on.workflow_dispatch.inputs ?? {};
  const unexpected = Object.keys(given).filter((name) => !Object.hasOwn(declared, name));
  if (unexpected.length > 0) throw new Refusal(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  if (JSON.stringify(given).length > 65_535) throw new Refusal(422, "inputs are too large.");
  const entries = Object.entries(declared).flatMap(([name, { type, options, required, default: fallback }]) => {
    const raw = given[name] ?? fallback ?? "";
    if (typeof raw !== "string" && typeof raw !== type) throw new Refusal(422, `Invalid value for input '${name}'`);
    const value = typeof raw === "string" ? raw : JSON.stringify(raw);
    if (value === "" && required) throw new Refusal(422, `Required input '${name}' not provided`);
    const allowed = type === "boolean" ? ["true", "false"] : options;
    if (value !== "" && allowed && !allowed.includes(value)) {
      throw new Refusal(422, `Provided value '${value}' for input '${name}' not in the list of allowed values`);
    }
    return value === "" ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}
