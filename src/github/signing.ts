import { PdlcError } from "../core/errors.ts";
import { withRetries } from "../core/retry.ts";
import type { Clock } from "../core/clock.ts";
import type { Remote } from "../git/remote.ts";
import { Repository } from "../git/repository.ts";
import { type GitHub, statusOf } from "./client.ts";

/** Rules cover only branches and tags, so an unsigned commit can carry a tree to GitHub here. */
const STAGING_REF = "refs/pdlc/unsigned";
const PROTECTION = `query($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) { defaultBranchRef { refUpdateRule { requiresSignatures } } }
}`;

interface Protection {
  repository: { defaultBranchRef: { refUpdateRule: { requiresSignatures: boolean } | null } | null };
}

/** Whether a ruleset, or a classic protection rule, demands signed commits on the default branch. */
async function demandsSignatures({ octokit, repo, defaultBranch }: GitHub): Promise<boolean> {
  const rules = await octokit
    .paginate(octokit.repos.getBranchRules, { ...repo, branch: defaultBranch, per_page: 100 })
    .catch((error: unknown) => {
      // Some plans and servers have no rulesets.
      if (statusOf(error) === 403 || statusOf(error) === 404) return [];
      throw error;
    });
  if (rules.some(({ type }) => type === "required_signatures")) return true;
  const protection = await octokit.graphql<Protection>(PROTECTION, { ...repo }).catch((error: unknown) => {
    // An error with no status is GraphQL's own: this token may not see the rule.
    if (statusOf(error) !== undefined) throw error;
  });
  return protection?.repository.defaultBranchRef?.refUpdateRule?.requiresSignatures === true;
}

/**
 * Where signatures are demanded, has GitHub make each commit anew and sign it. This happens before anything can refer
 * to the commit, and the tree is the very same, so modes, links and merges are kept.
 */
export class SigningRepository extends Repository {
  readonly #site: { github: GitHub; remote: Remote; clock: Clock };
  #mustSign: boolean | undefined;

  constructor({ gitDir, history }: Repository, site: { github: GitHub; remote: Remote; clock: Clock }) {
    super(gitDir);
    this.history = history;
    this.#site = site;
  }

  override async commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    const unsigned = await super.commit(tree, parents, message);
    this.#mustSign ??= await demandsSignatures(this.#site.github);
    return this.#mustSign ? withRetries(this.#site.clock, () => this.#sign(unsigned, message)) : unsigned;
  }

  async #sign(unsigned: string, message: string): Promise<string> {
    const { github, remote } = this.#site;
    if (!(await remote.push(this, [{ ref: STAGING_REF, commit: unsigned }])))
      throw new Error(`Another job was writing ${STAGING_REF}.`);
    const [tree = "", ...parents] = (await this.git.text(["rev-parse", `${unsigned}^{tree}`, `${unsigned}^@`])).split(
      "\n",
    );
    const { data } = await github.octokit.git.createCommit({ ...github.repo, tree, parents, message });
    if (!data.verification.verified) {
      throw new PdlcError(
        `This repository demands signed commits, but GitHub did not sign pdlc's (${data.verification.reason}).`,
        "On GitHub Enterprise Server, a site admin turns on web commit signing. Then comment `/pdlc resume`.",
      );
    }
    await remote.fetchCommits(this, [data.sha]);
    return data.sha;
  }
}
