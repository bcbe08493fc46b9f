import { CONFIG_PATH, type Config, parseConfig } from "../config/schema.ts";
import { explain } from "../core/errors.ts";
import { withRetries } from "../core/retry.ts";
import { type Case, isOutdated, type Result, resultFor, worst } from "../director/verdict.ts";
import { accessOf } from "../github/authority.ts";
import { ensureComment } from "../github/comments.ts";
import { dispatch, setGate } from "../github/jobs.ts";
import { pullOrigin } from "../github/origin.ts";
import { Noticeboard } from "../github/publish.ts";
import { type Candidate, candidatesOn, markReady } from "../github/pulls.ts";
import { Journal } from "../log/journal.ts";
import type { RunStore } from "../log/store.ts";
import { isGreen } from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import { STILL_A_DRAFT } from "../view/notices.ts";
import { publication } from "../view/publication.ts";
import { detailOf } from "./check-detail.ts";
import type { Evidence } from "./evidence.ts";
import type { Site } from "./github-host.ts";
import { showToParents } from "./parts.ts";
import type { Issues } from "./prerequisites.ts";
import { isAlone } from "./turns.ts";

interface Hearing extends Candidate {
  journal: Journal;
  judgement: Case["judgement"];
  result: Result;
}

/** The publish job: the only writer of a verdict. It rereads the pull requests and their logs, and runs none of their code. */
export async function announce(site: Site, store: RunStore, evidence: Evidence, url: string): Promise<Result> {
  const { github, clock } = site;
  const { commit } = evidence;
  const hearings: Hearing[] = [];
  for (const [index, candidate] of (await candidatesOn(github, commit)).entries()) {
    const journal = new Journal(candidate.pull.run, store, clock);
    const judgement =
      candidate.queuedOn && index > 0
        ? "ahead"
        : evidence.judgements.find(({ pull }) => pull === candidate.pull.number);
    const result = await record(site, { ...candidate, journal, judgement }, url).catch(
      (error: unknown): Result => ({ state: "error", description: explain(error) }),
    );
    hearings.push({ ...candidate, journal, judgement, result });
  }
  const result = worst(hearings.map((hearing) => hearing.result));
  const direct = hearings.filter(({ queuedOn }) => !queuedOn);
  // Asked before the verdict is posted, since a work job that is live now may yet put "pending" over it.
  const turns = await Promise.all(
    direct.map(async ({ journal: { state } }) => !state || isAlone(github, state, url).catch(() => false)),
  );
  if (github.app) await postCheck(site, commit, result, hearings, url);
  else await setGate(github, commit, result, url);
  for (const [index, hearing] of direct.entries()) await followUp({ ...site, store }, hearing, url, turns[index]);
  return result;
}

/** A write that fails midway is made again as a new check run, so the one that counts has each annotation once. */
async function postCheck(site: Site, commit: string, result: Result, hearings: Hearing[], url: string): Promise<void> {
  const decisive = hearings.find((hearing) => hearing.result.state === result.state);
  const detail =
    decisive &&
    (await detailOf(site, commit, decisive.journal.state, {
      pull: decisive.pull,
      isQueued: decisive.queuedOn !== undefined,
      result,
      report: decisive.judgement === "ahead" ? undefined : decisive.judgement?.report,
    }));
  await withRetries(site.clock, () => setGate(site.github, commit, { ...result, detail }, url));
}

/** Decides from the log as it is at the moment of writing. A person's pull request gets a log only once it is red. */
async function record(
  { github }: Site,
  { pull, isStacked, queuedOn, journal, judgement }: Omit<Hearing, "result">,
  url: string,
): Promise<Result> {
  let result = resultFor({ pull, isStacked, judgement, run: await journal.reload() });
  if (queuedOn || isStacked || judgement === "ahead") return result;
  await journal.commit(async (draft) => {
    result = resultFor({ pull, isStacked, judgement, run: draft.state });
    if (judgement && (judgement.base !== pull.base || isOutdated(judgement, draft.state))) return;
    if (!draft.state && (pull.isOwn || result.state === "success")) return;
    if (!draft.state)
      draft.add({ type: "run.started", origin: pullOrigin(pull, (await accessOf(github, pull.author)) !== "none") });
    if (!pull.isOwn && draft.state?.head !== pull.head)
      draft.add({ type: "branch.moved", head: pull.head, digest: "", byPerson: true });
    const report = judgement?.report;
    draft.add({
      type: "gate.judged",
      verdict: {
        head: pull.head,
        report,
        error: report ? undefined : result.description,
        green: result.state === "success",
        url,
      },
    });
  });
  return result;
}

async function followUp(
  site: Site & Issues,
  { pull, isStacked, journal: { state } }: Hearing,
  url: string,
  hasTurn: boolean | undefined,
): Promise<void> {
  const { github, clock } = site;
  if (!state || isStacked) return;
  if (pull.isOwn && !isGreen(state)) return dispatch(github, "work", pull.run);
  // A comment of its own, since a work job may write the ready comment, and the log knows of no refusal.
  if (pull.isOwn && pull.draft && (await markReady(github, pull)) === "refused")
    await withRetries(clock, () => ensureComment(github, pull.number, `draft-${pull.head}`, STILL_A_DRAFT));
  // The next work job writes all that is due, once the others have left.
  if (!hasTurn) return dispatch(github, "work", pull.run);
  if (!state.verdicts.some((verdict) => verdict.url === url)) return;
  const all = publication(state, await configOf(site, state), github);
  // The rest is the work job's to write.
  const posts = all.posts.filter(({ key }) => key === "status" || key.startsWith("ready-"));
  const board = new Noticeboard(github);
  await withRetries(clock, () =>
    board.show({ posts, description: all.description, replies: [], resolved: [], issues: [] }, pull.number),
  );
  await withRetries(clock, () => showToParents(site, state));
}

/** Only the budget is shown from it, so a faulty one does not matter here. Git would fetch the whole tree with it. */
async function configOf({ github: { octokit, repo } }: Site, state: RunState): Promise<Config> {
  try {
    const { data } = await octokit.repos.getContent({ ...repo, path: CONFIG_PATH, ref: state.base });
    return parseConfig("content" in data ? Buffer.from(data.content, "base64").toString() : undefined);
  } catch {
    return parseConfig(undefined);
  }
}
