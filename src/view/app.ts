import { shortSha } from "../core/format.ts";
import type { Press } from "../run/buttons.ts";

export function pressedText({ by, name }: Press): string {
  return `\`${by}\` gave \`/pdlc ${name}\` with a button of the check.`;
}

export function staleButtonText(commit: string): string {
  return `That button belongs to ${shortSha(commit)}, which is no longer the head, so nothing was done. Use the check on the newest commit.`;
}

export const NO_WORKFLOW = "The default branch has no .github/workflows/pdlc.yml. Add it with pdlc init";

export function noWorkflowText(address: string): string {
  return [
    "### pdlc is not set up in this repository",
    "The App is installed, but the work is done by `.github/workflows/pdlc.yml`, which the default branch lacks.",
    "**Next:**",
    [
      "1. Run `pdlc init` in a checkout, and merge the files that it writes.",
      "2. Under Settings, Secrets and variables, Actions, add the secret `ANTHROPIC_API_KEY`.",
      `3. In the same place, add the variable \`PDLC_APP_URL\` with the value \`${address}\`.`,
      "4. Ask again.",
    ].join("\n"),
  ].join("\n\n");
}

export function otherAddressText(address: string): string {
  return `### pdlc has not started\n\nThe variable \`PDLC_APP_URL\` does not name this App's server.\n\n**Next:** set it to \`${address}\`, or delete it to use the Action alone. Then ask again.`;
}
