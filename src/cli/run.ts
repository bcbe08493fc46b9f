import { existsSync } from "node:fs";
import path from "node:path";
import { CONFIG_PATH } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { Journal } from "../log/journal.ts";
import type { RunEvent } from "../run/events.ts";
import { RUNS_PREFIX, runOfBranch } from "../run/identity.ts";
import type { RunState } from "../run/state.ts";
import { person } from "./run-commands.ts";
import { configOn, type Office, runsOf, withOffice } from "./run-office.ts";
import { type Wish, wishFromSpec, wishFromText, wishFromTodo } from "./run-request.ts";
import { apiKey, attend, checkMeans, type SessionOptions } from "./run-session.ts";

export interface RunOptions extends SessionOptions {
  bug?: boolean;
  tweak?: boolean;
  spec?: string;
  fromTodo?: boolean;
  budget?: number;
}

/** `pdlc run`. Returns the exit code. */
export async function run(words: readonly string[], options: RunOptions): Promise<number> {
  const request = words.join(" ").trim();
  if (options.fromTodo && request)
    throw new PdlcError("`--from-todo` takes its request from TODO.md.", "Leave out the request, or the flag.");
  if (!request && !options.fromTodo && options.spec === undefined)
    throw new PdlcError("There is no request.", 'Say what to build: pdlc run "Add a dark theme".');
  return withOffice(async (office) => {
    const { head, base } = await startingPoint(office);
    const config = await configOn(office, base);
    await checkMeans(config);
    const wish =
      options.spec !== undefined
        ? await wishFromSpec(office, head, config, options.spec, request)
        : options.fromTodo
          ? await wishFromTodo(office, await runsOf(office))
          : wishFromText(request);
    office.signal.throwIfAborted();
    const state = await begin(office, await nextNumber(office, head), base, wish, options);
    if (await office.git.text(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]))
      process.stderr.write("The run starts from your last commit. Your uncommitted work stays out of it.\n");
    return attend(office, state, [], options);
  });
}

async function startingPoint({ git, own, top, branch }: Office): Promise<{ head: string; base: string }> {
  const head = await git.text(["rev-parse", "--verify", "--quiet", "HEAD"], { answers: [1] });
  if (!head)
    throw new PdlcError(
      "The checkout has no commit yet.",
      'Make one, if need be with `git commit --allow-empty -m "Start"`.',
    );
  // Set-up runs the base's code with the network on, so the base must hold nothing of a model's that nobody has merged.
  if (branch && runOfBranch(branch) !== undefined)
    throw new PdlcError(
      `${branch} is a run's own branch.`,
      "Switch to the branch that the work should merge into. To change this one, run `pdlc resume --fix <text>`.",
    );
  if (existsSync(path.join(top, CONFIG_PATH)) && (await own.readFile(head, CONFIG_PATH)) === undefined)
    throw new PdlcError(
      `${CONFIG_PATH} is not committed, and a run sees only commits.`,
      "Commit it, with all that `pdlc init` wrote.",
    );
  return { head, base: branch ?? head };
}

/** Above every number that a log, a branch or a spec has, so that no run takes another's files for its own. */
async function nextNumber({ own }: Office, head: string): Promise<number> {
  const refs = await own.git.text([
    "for-each-ref",
    "--format=%(refname)",
    RUNS_PREFIX,
    "refs/heads/pdlc",
    "refs/remotes",
  ]);
  const names = [...refs.split("\n"), ...(await own.listFiles(head, [".pdlc"]))];
  const numbers = names.map((name) => /pdlc\/(?:runs\/|specs\/|flows\/|decisions\/)?(\d{1,9})(?:-|$)/.exec(name)?.[1]);
  return numbers.reduce((most, number) => Math.max(most, Number(number ?? 0)), 0) + 1;
}

async function begin(office: Office, number: number, base: string, wish: Wish, options: RunOptions): Promise<RunState> {
  const { store, clock } = office;
  const by = person();
  const { title, body, spec } = wish;
  const origin = { kind: "issue", number, title, body, base, author: by, startedBy: by, terminal: { spec } } as const;
  const chosen = options.bug ? "fix" : options.tweak ? "tweak" : undefined;
  const events: RunEvent[] = [
    { type: "run.started", origin: { ...origin, labels: [], authorCanWrite: true, since: 0, fork: false } },
    ...(chosen ? [{ type: "path.chosen", path: chosen, by } as const] : []),
    ...(options.budget === undefined ? [] : [{ type: "budget.set", usd: options.budget, by } as const]),
  ];
  const journal = new Journal(number, store, clock, [apiKey()]);
  const written = await journal.commit((draft) => draft.add(...(draft.state ? [] : events)));
  // Another terminal may have taken the number a moment ago.
  return written.length > 0 && journal.state ? journal.state : begin(office, number + 1, base, wish, options);
}
