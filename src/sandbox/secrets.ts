import type { Environment } from "./runner.ts";

const MODEL = /^(ANTHROPIC_|CLAUDE_|AWS_BEARER_TOKEN_BEDROCK$|(AZURE_)?OPENAI_API_KEY$|GEMINI_API_KEY$)/i;
const GITHUB = /^(GH|GITHUB|PDLC)_(\w+_)?(TOKEN|PAT|KEY|SECRET)$|^(PRIVATE_KEY|WEBHOOK_SECRET)$/i;
/** The Action's inputs, the runner's own tokens, and the files through which a step steers later ones. */
const RUNNER = /^(INPUT_|ACTIONS_|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$)/i;

/** The variables that `wanted` accepts, less the model's and GitHub's secrets, which no command gets. */
export function withoutSecrets(env: Environment, wanted: (name: string) => boolean): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const secret = [MODEL, GITHUB, RUNNER].some((pattern) => pattern.test(name));
    if (value !== undefined && !secret && wanted(name)) kept[name] = value;
  }
  return kept;
}
