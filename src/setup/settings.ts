import { type GitHub, statusOf } from "../github/client.ts";
import { GATE_CONTEXT, LABEL } from "../run/identity.ts";
import { SIGNAL_WORKFLOW, WORKFLOW } from "./workflows.ts";

/** Something that pdlc needs of the repository on GitHub. */
export interface Setting {
  id: "label" | "secret" | "pull-requests" | "required-check";
  /** Whether the gate needs it even with no runs. */
  forGate?: boolean;
  offer: string;
  whenSet: string;
  whenUnset: string;
  byHand: string;
  isSet(github: GitHub): Promise<boolean>;
  set(github: GitHub, key: string): Promise<unknown>;
}

export const SECRET = "ANTHROPIC_API_KEY";

export const SETTINGS: readonly Setting[] = [
  {
    id: "label",
    offer: `Create the label \`${LABEL}\`?`,
    whenSet: `The label \`${LABEL}\` exists.`,
    whenUnset: `There is no label \`${LABEL}\`.`,
    byHand: `Create the label \`${LABEL}\`, under Issues, Labels.`,
    isSet: ({ octokit, repo }) => exists(octokit.issues.getLabel({ ...repo, name: LABEL })),
    set: ({ octokit, repo }) =>
      octokit.issues.createLabel({
        ...repo,
        name: LABEL,
        color: "1f883d",
        description: "pdlc opens a pull request for this issue",
      }),
  },
  {
    id: "secret",
    offer: `Store a model key as the Actions secret ${SECRET}?`,
    whenSet: `The secret ${SECRET} is set.`,
    whenUnset: `There is no Actions secret ${SECRET}.`,
    byHand: `Add the secret ${SECRET}, under Settings, Secrets and variables, Actions.`,
    async isSet({ octokit, repo }) {
      if (await exists(octokit.actions.getRepoSecret({ ...repo, secret_name: SECRET }))) return true;
      const shared = await octokit
        .paginate(octokit.actions.listRepoOrganizationSecrets, { ...repo, per_page: 100 })
        // A person's repository has no organization to ask.
        .catch((error: unknown) => orOn([404, 422], error, []));
      return shared.some(({ name }) => name === SECRET);
    },
    async set({ octokit, repo }, key) {
      const { data } = await octokit.actions.getRepoPublicKey(repo);
      const { default: sodium } = await import("libsodium-wrappers");
      await sodium.ready;
      const sealed = Buffer.from(sodium.crypto_box_seal(key, Buffer.from(data.key, "base64"))).toString("base64");
      await octokit.actions.createOrUpdateRepoSecret({
        ...repo,
        secret_name: SECRET,
        key_id: data.key_id,
        encrypted_value: sealed,
      });
    },
  },
  {
    id: "pull-requests",
    offer: "Allow GitHub Actions to create and approve pull requests? pdlc only creates them.",
    whenSet: "Actions may open pull requests.",
    whenUnset: "Actions may not open pull requests.",
    byHand:
      'Turn on "Allow GitHub Actions to create and approve pull requests", under Settings, Actions, General. An organization must allow it first.',
    async isSet({ octokit, repo }) {
      const { data } = await octokit.actions.getGithubActionsDefaultWorkflowPermissionsRepository(repo);
      return data.can_approve_pull_request_reviews;
    },
    set: ({ octokit, repo }) =>
      octokit.actions.setGithubActionsDefaultWorkflowPermissionsRepository({
        ...repo,
        can_approve_pull_request_reviews: true,
      }),
  },
  {
    id: "required-check",
    forGate: true,
    offer: `Require ${GATE_CONTEXT} on the default branch? Changes will then need a pull request.`,
    whenSet: `${GATE_CONTEXT} is required on the default branch.`,
    whenUnset: `${GATE_CONTEXT} is not required, so a red gate stops no merge.`,
    byHand: `Once the workflows are on the default branch, require the status check ${GATE_CONTEXT} there, under Settings, Rules, Rulesets.`,
    async isSet({ octokit, repo, defaultBranch: branch }) {
      const { data } = await octokit.repos
        .getBranch({ ...repo, branch })
        .catch((error: unknown) => orOn([404], error, { data: undefined }));
      if (data?.protected && data.protection.required_status_checks?.contexts.includes(GATE_CONTEXT)) return true;
      // A plan or a server with no rulesets refuses the question.
      const rules = await octokit
        .paginate(octokit.repos.getBranchRules, { ...repo, branch, per_page: 100 })
        .catch((error: unknown) => orOn([403, 404], error, []));
      return rules.some(
        (rule) =>
          rule.type === "required_status_checks" &&
          rule.parameters?.required_status_checks.some(({ context }) => context === GATE_CONTEXT),
      );
    },
    set: ({ octokit, repo }) =>
      octokit.repos.createRepoRuleset({
        ...repo,
        name: "pdlc",
        target: "branch",
        enforcement: "active",
        conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
        rules: [
          {
            type: "required_status_checks",
            parameters: {
              strict_required_status_checks_policy: false,
              required_status_checks: [{ context: GATE_CONTEXT }],
            },
          },
        ],
      }),
  },
];

/** Whether the default branch has both workflows. Until then nothing can post the check. */
export async function hasWorkflows({ octokit, repo, defaultBranch: ref }: GitHub): Promise<boolean> {
  const found = [WORKFLOW, SIGNAL_WORKFLOW].map((path) => exists(octokit.repos.getContent({ ...repo, path, ref })));
  return (await Promise.all(found)).every(Boolean);
}

function exists(request: Promise<unknown>): Promise<boolean> {
  return request.then(
    () => true,
    (error: unknown) => orOn([404], error, false),
  );
}

function orOn<T>(statuses: readonly number[], error: unknown, answer: T): T {
  if (statuses.includes(statusOf(error) ?? 0)) return answer;
  throw error;
}
