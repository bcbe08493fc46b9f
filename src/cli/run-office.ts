import { CONFIG_PATH, type Config, parseConfig } from "../config/schema.ts";
import { systemClock } from "../core/clock.ts";
import { PdlcError } from "../core/errors.ts";
import { findCheckout } from "../evidence/checkout.ts";
import { Git, GitError } from "../git/git.ts";
import { aheadRef, LocalRemote } from "../git/local.ts";
import { copyCuts, createPrivateCopy } from "../git/private-copy.ts";
import { Repository } from "../git/repository.ts";
import { GitStore } from "../log/git-store.ts";
import { isGreen } from "../run/history.ts";
import { branchOf } from "../run/names.ts";
import { fold, type RunState } from "../run/state.ts";
import type { Standing } from "../view/terminal/standing.ts";
import { inTerminalWords } from "../view/terminal/words.ts";
import { baseRef, type Desk, fateOf } from "../worker/terminal-host.ts";
import { holderOf } from "./run-lock.ts";
import { withScratch } from "./scratch.ts";

/** The checkout around the working folder, and the runs in its repository. */
export interface Office extends Desk {
  top: string;
  /** The branch that is checked out here. */
  branch: string | undefined;
  /** Git as it sees this worktree. */
  git: Git;
  store: GitStore;
  scratch: string;
  signal: AbortSignal;
}

/** Runs a command in the checkout around the working folder. Returns the exit code. */
export function withOffice(command: (office: Office) => Promise<number>): Promise<number> {
  return withScratch("run", (scratch, signal) => inOffice(scratch, signal, command));
}

async function inOffice(
  scratch: string,
  signal: AbortSignal,
  use: (office: Office) => Promise<number>,
): Promise<number> {
  const { top, commonDir } = await findCheckout(process.cwd());
  try {
    const own = new Repository(commonDir);
    const { repository, records } = createPrivateCopy(scratch);
    // A shallow clone is copied whole, with its own cuts.
    if (await copyCuts(commonDir, repository)) repository.history = undefined;
    const remote = new LocalRemote(own);
    const git = new Git(top);
    const branch = (await git.text(["branch", "--show-current"])) || undefined;
    const store = new GitStore(records, remote, systemClock);
    return await use({ top, branch, git, own, remote, repository, store, scratch, signal, clock: systemClock });
  } catch (error) {
    if (error instanceof PdlcError) throw new PdlcError(inTerminalWords(error.message), inTerminalWords(error.fix));
    if (!(error instanceof GitError)) throw error;
    throw new PdlcError(
      error.message,
      "pdlc needs git 2.38 or later, and a clone that is not partial and that you can write to.",
    );
  }
}

/** The runs that began in a terminal, newest first, each as its branch now stands. */
export async function runsOf({ store, own }: Office): Promise<RunState[]> {
  const states = [...(await store.loadAll()).values()].flatMap(({ entries }) => fold(entries) ?? []);
  const runs: RunState[] = [];
  for (const state of states.filter(({ origin }) => origin.terminal))
    runs.push({ ...state, pullState: state.pullState === "merged" ? "merged" : await fateOf(own, state) });
  return runs.sort((one, other) => other.origin.number - one.origin.number);
}

/** The run that is named, or else the one whose branch is checked out, the newest that is unfinished, or the newest. */
export function choose(office: Office, runs: readonly RunState[], number?: number): RunState | undefined {
  if (number === undefined) {
    const open = runs.filter(({ pullState }) => pullState === "open");
    return (
      runs.find((run) => branchOf(run) === office.branch) ?? open.find((run) => !isGreen(run)) ?? open[0] ?? runs[0]
    );
  }
  const run = runs.find(({ origin }) => origin.number === number);
  if (!run) throw new PdlcError(`This repository has no run ${number}.`, "`pdlc status` lists its runs.");
  return run;
}

export async function configOn({ own }: Office, base: string): Promise<Config> {
  return parseConfig(await own.readFile(baseRef({ base }), CONFIG_PATH));
}

export async function standingOf(office: Office, state: RunState, runs: readonly RunState[]): Promise<Standing> {
  const { own, clock } = office;
  const branch = branchOf(state);
  const [tip, ahead, config] = await Promise.all([
    own.resolve(`refs/heads/${branch}`),
    own.resolve(aheadRef(branch)),
    // Only the budget is shown from it, so a faulty one does not matter here.
    configOn(office, state.base).catch(() => parseConfig(undefined)),
  ]);
  const holder = holderOf(own, state.origin.number);
  const isBehind = tip !== undefined && ahead !== undefined && !(await own.contains(tip, ahead));
  return {
    state,
    budgetUsd: state.budgetUsd ?? config.limits.budgetUsd,
    isWorking: holder !== undefined && holder !== process.pid,
    ahead: isBehind ? aheadRef(branch) : undefined,
    hasMoved: tip !== undefined && tip !== state.head && !(isBehind && (await own.contains(ahead, tip))),
    needsNumber: choose(office, runs)?.origin.number !== state.origin.number,
    now: clock.now(),
  };
}
