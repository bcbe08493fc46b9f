// One issue, one command and one bad pull request, each watched from outside.
import { setTimeout as sleep } from "node:timers/promises";
import { PdlcError } from "../../src/core/errors.ts";
import { usd } from "../../src/core/format.ts";
import { listComments } from "../../src/github/comments.ts";
import { getPull } from "../../src/github/pulls.ts";
import { done, isGreen, pullOf, spentUsd } from "../../src/run/history.ts";
import { GATE_CONTEXT, LABEL } from "../../src/run/identity.ts";
import { fold, type RunState } from "../../src/run/state.ts";
import { BASKET } from "../support/shop.ts";
import type { Scratch } from "./scratch.ts";

const POLL_MS = 3000;
const ISSUE = {
  title: "Loyalty points",
  body: "Add `points(cents)` in `src/points.js`. It gives one point for each whole euro, and throws a RangeError for a negative price. Nothing else changes.",
};

export async function tryPdlc(scratch: Scratch, main: string, deadline: number, say: (line: string) => void) {
  const { github, repository, remote, store } = scratch;
  const { octokit, repo } = github;

  async function see<T>(what: string, look: () => Promise<T>): Promise<NonNullable<T>> {
    for (; Date.now() < deadline; await sleep(POLL_MS)) {
      const found = await look();
      if (!found) continue;
      say(`ok    ${what}`);
      return found;
    }
    throw new PdlcError(`Time ran out before this was seen: ${what}.`, `Read the jobs at ${github.url}/actions.`);
  }
  const gateOn = async (ref: string) => {
    const { data } = await octokit.repos.getCombinedStatusForRef({ ...repo, ref });
    return data.statuses.find(({ context }) => context === GATE_CONTEXT)?.state;
  };

  const { data: issue } = await octokit.issues.create({ ...repo, ...ISSUE, labels: [LABEL] });
  const seeRun = (what: string, holds: (state: RunState) => unknown) =>
    see(what, async () => {
      const state = fold((await store.load(issue.number)).entries);
      if (!state || holds(state)) return state;
      if (!state.waiting) return undefined;
      throw new PdlcError(`The run waits: ${state.waiting.cause}`, state.waiting.fix ?? `See ${issue.html_url}.`);
    });

  await seeRun("a label starts the work job, which writes its log to a ref of its own", () => true);
  const number = pullOf(await seeRun("the sandbox starts, and a pull request opens", pullOf))!;
  await seeRun("the model answers in the shape that was asked for", (state) => done(state, "triage").length > 0);
  await seeRun("an Actor's work is proven and pushed", (state) => done(state, "integrate").length > 0);
  const state = await seeRun("the judge and publish jobs give a verdict", isGreen);
  await see("the gate is green, the reviews are posted and the pull request is ready", async () => {
    const { data: reviews } = await octokit.pulls.listReviews({ ...repo, pull_number: number });
    const pull = await getPull(github, number);
    return reviews.length > 0 && !pull.draft && (await gateOn(pull.head)) === "success";
  });

  const { data: command } = await octokit.issues.createComment({ ...repo, issue_number: number, body: "/pdlc status" });
  await see("a command is answered", async () =>
    (await listComments(github, number)).some(({ body }) => body.startsWith(`<!-- pdlc:reply-${command.id} `)),
  );

  const head = `broken-${issue.number}`;
  const edits = { "src/basket.js": BASKET.replace("cents + line", "cents - line") };
  const commit = await repository.commitEdits(main, edits, "Break the total");
  await remote.push(repository, [{ ref: `refs/heads/${head}`, commit }]);
  await octokit.pulls.create({ ...repo, head, base: github.defaultBranch, title: "Break the total" });
  await see("a person's pull request that breaks a test gets a red gate", async () => {
    const gate = (await gateOn(commit)) ?? "pending";
    if (gate === "pending" || gate === "failure") return gate === "failure";
    throw new PdlcError(
      `The gate on ${head} is ${gate}, and should be red.`,
      `Read the jobs at ${github.url}/actions.`,
    );
  });
  say(`pdlc counted ${usd(spentUsd(state))} for ${github.url}/pull/${number}. Compare that with the Claude Console.`);
}
