export const WORKFLOW = ".github/workflows/pdlc.yml";

/** A pdlc.yml whose jobs run `script` in place of pdlc, or with none are skipped, so that the server is tested alone. */
export function idleWorkflow(script?: string): string {
  const job = (name: string) => `  ${name}:
    if: inputs.job == '${script ? name : "none"}'
    runs-on: ubuntu-24.04
    steps: [{ run: "${script ?? "true"}" }]
`;
  return `on:
  workflow_dispatch:
    inputs: { job: {}, target: {} }
permissions: { id-token: write }
jobs:
${["work", "judge", "publish"].map(job).join("")}`;
}
