import { unique } from "../core/lists.ts";
import signalTemplate from "./templates/pdlc-signal.yml?raw";
import mainTemplate from "./templates/pdlc.yml?raw";

export const WORKFLOW = ".github/workflows/pdlc.yml";
export const SIGNAL_WORKFLOW = ".github/workflows/pdlc-signal.yml";

interface WorkflowChoices {
  /** Steps, as YAML. */
  toolchain: readonly string[];
  /** The names of the repository's own CI workflows. */
  ci: readonly string[];
  gateOnly: boolean;
}

const TOOLCHAIN_MARK = /^( *)# Install the project's toolchain here.*\n/gm;
const WAKING_WORKFLOWS = /^( *workflows: \[pdlc-signal)\b.*\]$/m;
/** The trigger that starts runs, and the key that they spend. */
const FOR_RUNS = /^ {2}issues:\n {4}types:.*\n|^ *anthropic-api-key:.*\n/gm;

/** The two workflows, by path. */
export function renderWorkflows({ toolchain, ci, gateOnly }: WorkflowChoices): Record<string, string> {
  const steps = unique(toolchain).flatMap((step) => step.split("\n"));
  const names = gateOnly ? [] : ci.map((name) => `, ${JSON.stringify(asPattern(name))}`);
  const main = mainTemplate
    .replace(TOOLCHAIN_MARK, (mark, indent: string) => mark + steps.map((line) => `${indent}${line}\n`).join(""))
    .replace(WAKING_WORKFLOWS, (_, start: string) => `${start}${names.join("")}]`);
  return { [WORKFLOW]: gateOnly ? main.replace(FOR_RUNS, "") : main, [SIGNAL_WORKFLOW]: signalTemplate };
}

/** GitHub reads the names under `workflow_run` as filter patterns. */
function asPattern(name: string): string {
  return name.replace(/[\\*?+![\]]/g, "\\$&");
}
