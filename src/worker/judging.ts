import type { Config } from "../config/schema.ts";
import { explain } from "../core/errors.ts";
import { maskData, masker } from "../core/mask.ts";
import { withRetries } from "../core/retry.ts";
import { readChange } from "../evidence/change.ts";
import { claimedReverts, judge } from "../evidence/judge.ts";
import { readJudging } from "../evidence/judging.ts";
import { readPolicy } from "../evidence/policy.ts";
import { classifier } from "../gate/paths.ts";
import type { GateReport } from "../gate/report.ts";
import type { Repository } from "../git/repository.ts";
import { accessOf } from "../github/authority.ts";
import { type Candidate, candidatesOn, revertedBy } from "../github/pulls.ts";
import type { Results } from "../log/results.ts";
import type { RunStore } from "../log/store.ts";
import { latest } from "../run/history.ts";
import { specNameOf } from "../run/names.ts";
import { fold, type RunState } from "../run/state.ts";
import type { Runner } from "../sandbox/runner.ts";
import type { Evidence } from "./evidence.ts";
import type { Site } from "./github-host.ts";
import { passedSecrets } from "./secrets.ts";

interface Court extends Site {
  store: RunStore;
  results: Results;
  scratch: string;
  isThrowaway?: boolean;
  signal: AbortSignal;
  /** Grows as variables are passed into the sandbox. */
  secrets: string[];
  openRunner(config: Config): Promise<Runner>;
  /** Runs the checks; by default the gate itself. */
  judge?: typeof judge;
}

/** The judge job: runs the gate on a commit, once for each pull request that is on it. It writes nothing. */
export async function gatherEvidence(court: Court, commit: string): Promise<Evidence> {
  const evidence: Evidence = { commit, judgements: [], results: [] };
  const candidates = await candidatesOn(court.github, commit);
  for (const candidate of candidates.filter(
    ({ isStacked, queuedOn }, index) => !isStacked && !(queuedOn && index > 0),
  )) {
    const { pull } = candidate;
    const judgement = { pull: pull.number, base: pull.base, seq: -1 };
    try {
      const state = fold((await court.store.load(pull.run)).entries);
      judgement.seq = state?.last.seq ?? -1;
      if (pull.isOwn && !state) continue;
      evidence.judgements.push({ ...judgement, report: await judgeFor(court, candidate, state, evidence) });
    } catch (error) {
      court.signal.throwIfAborted();
      evidence.judgements.push({ ...judgement, error: explain(error) });
    }
  }
  // The evidence is compressed, so the runner could not mask it. A masked result would misname its tests.
  const mask = masker(court.secrets);
  const results = evidence.results.filter(([, value]) => mask(value) === value);
  return { commit, judgements: maskData(evidence.judgements, mask), results };
}

/** A fork's code gets only those of the passed variables that are no secret. */
async function openRunner(court: Court, config: Config, base: string, isFork: boolean): Promise<Runner> {
  const runner = await court.openRunner(config);
  const secrets = await passedSecrets(runner, court.repository, base);
  court.secrets.push(...[...secrets.values()].flat());
  if (!isFork || secrets.size === 0) return runner;
  const env = config.sandbox.env.filter((name) => !secrets.has(name));
  return court.openRunner({ ...config, sandbox: { ...config.sandbox, env } });
}

async function judgeFor(
  court: Court,
  { pull, queuedOn }: Candidate,
  state: RunState | undefined,
  evidence: Evidence,
): Promise<GateReport> {
  const { github, repository, remote, clock, scratch, signal } = court;
  const { commit: head } = evidence;
  const base = await withRetries(clock, async () => {
    const [tip = ""] = queuedOn ? [queuedOn] : (await remote.list(repository, [`refs/heads/${pull.base}`])).values();
    await remote.fetchCommits(repository, [tip, head]);
    await repository.history?.join(tip, head);
    return tip;
  });
  const [isMaintainers, reverts, approved] = await Promise.all([
    !pull.isOwn && accessOf(github, pull.author).then((access) => access !== "none"),
    Promise.all([revertedBy(github, pull), claimedReverts(repository, base, head)]).then((claims) => claims.flat()),
    approvedInRun(repository, state, base),
  ]);
  const kept = new Map(court.results);
  return (court.judge ?? judge)({
    repository,
    base,
    head,
    scratch,
    isThrowaway: court.isThrowaway,
    signal,
    reverts,
    openRunner: (config) => openRunner(court, config, base, pull.fork && !queuedOn),
    isApproved: ({ id, kind }) => approved.has(id) || (kind === "judging" && isMaintainers),
    requireSpec: pull.isOwn && state ? specNameOf(state) : undefined,
    keepsHead: isMaintainers,
    results: {
      get: async (key) => kept.get(key),
      put: async (key, value) => void evidence.results.push([key, value]),
    },
  });
}

/** The ids of all that a maintainer has approved in a run. */
export async function approvedInRun(
  repository: Repository,
  state: RunState | undefined,
  base: string,
): Promise<Set<string>> {
  return new Set([
    ...(await approvedWithThePlan(repository, state, base)),
    ...(state?.approvals.flatMap(({ approvals }) => approvals.map(({ id }) => id)) ?? []),
  ]);
}

/** What a maintainer approved with the design needs no second approval, as long as its content is still the same. */
async function approvedWithThePlan(
  repository: Repository,
  state: RunState | undefined,
  base: string,
): Promise<string[]> {
  const equipped = state && latest(state, "equip")?.outcome.commit;
  if (!equipped || !(await repository.resolve(equipped))) return [];
  const policy = await readPolicy(repository, base, equipped);
  if ("cause" in policy) return [];
  const change = await readChange(repository, await repository.mergeBase(base, equipped), equipped);
  const { alterations } = await readJudging(change, policy, classifier(policy.config), true);
  return alterations.map(({ approval }) => approval.id);
}
