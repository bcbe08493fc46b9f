// One trial: the bundled Action on the GitHub stand-in, with whatever model answers at the given address.
import { messageOf } from "../../src/core/errors.ts";
import { committedUsd, latest, pathOf, planOf } from "../../src/run/history.ts";
import { fold, type RunState } from "../../src/run/state.ts";
import { SHOP } from "../support/shop.ts";
import { openWorld, type World } from "../support/world.ts";
import type { Case, Files } from "./cases.ts";
import { startCounter } from "./counter.ts";
import { runTests, TOOL_PATH, withPdlc } from "./project.ts";
import { type Result, scoreReview, type TaskScore } from "./score.ts";

export interface Access {
  baseUrl: string;
  apiKey: string;
  /** The configuration's `models`. */
  models: object;
}

/** Waits at which pdlc has proposed an answer, and a maintainer would take it. */
const ROUTINE = ["decision", "requirements", "plan"];
const MOST_APPROVALS = 3;
const NOT_THE_MODEL = ["setup", "fault", "budget"];

async function stateOf(world: World): Promise<RunState> {
  const state = await world.events().then(fold, () => undefined);
  if (!state) throw new Error(`pdlc began no run. It said: ${world.said(1).join("\n")}`);
  return state;
}

async function settledState(world: World): Promise<RunState> {
  await world.github.settle();
  const state = await stateOf(world);
  const { waiting } = state;
  if (waiting && NOT_THE_MODEL.includes(waiting.reason))
    throw new Error(`${waiting.cause} ${waiting.fix ?? ""}`.trim());
  return state;
}

function stall({ github }: World): Error {
  const dead = github.jobs.findLast(({ conclusion }) => conclusion === "failure");
  return new Error(`The run stopped with no ending.${dead ? ` The ${dead.name} job failed:\n${dead.log}` : ""}`);
}

async function reviewDiff(world: World, one: Case) {
  const { title, body, project, changed } = one;
  const dev = world.github.as("dev");
  const edits = Object.fromEntries(Object.entries(changed).filter(([file, text]) => project[file] !== text));
  await dev.commit("change", edits, { message: title });
  const number = await dev.openPull({ head: "change", title, body });
  await world.github.settle();
  await world.maya.comment(number, "/pdlc review");
  const review = latest(await settledState(world), "review");
  if (!review) throw stall(world);
  return scoreReview(one, review.outcome.critiques);
}

async function filesAtHead(world: World): Promise<Files> {
  const names = (await world.github.git("ls-tree", "-r", "-z", "--name-only", world.pull.headSha)).split("\0");
  const files: Files = {};
  for (const name of names.filter(Boolean)) files[name] = (await world.file(name)) ?? "";
  return files;
}

async function doTask(world: World, { title, body, hidden, expected }: Case): Promise<TaskScore> {
  const { labels, endings, leastBatches } = expected!;
  const issue = await world.maya.openIssue({ title, body, labels: ["pdlc", ...labels] });
  let state = await settledState(world);
  let approvals = 0;
  for (; approvals < MOST_APPROVALS && ROUTINE.includes(state.waiting?.reason ?? ""); approvals += 1) {
    await world.maya.comment(issue, "/pdlc approve");
    state = await settledState(world);
  }
  const ending = state.waiting?.reason ?? (state.finished && world.gate()?.state === "success" ? "ready" : undefined);
  if (!ending) throw stall(world);
  const acceptance = hidden && ending === "ready" ? await runTests(await filesAtHead(world), hidden) : undefined;
  const batches = planOf(state)?.batches.length ?? 0;
  const passed = endings.includes(ending) && batches >= leastBatches && (acceptance?.passed ?? true);
  const cause = state.waiting?.cause;
  return { ending, expected: endings, cause, path: pathOf(state), batches, approvals, acceptance, passed };
}

/** Once `stop` rejects, the trial ends its jobs and has no score. */
export async function runTrial(one: Case, access: Access, budgetUsd: number, stop: Promise<never>): Promise<Result> {
  const { baseUrl, apiKey, models } = access;
  const isTask = one.set === "tasks";
  const counter = await startCounter(baseUrl);
  const world = await openWorld({
    files: {
      ...Object.fromEntries(Object.keys(SHOP).map((file) => [file, null])),
      ...withPdlc(isTask ? one.changed : one.project, { limits: { budgetUsd }, models }),
    },
    secrets: { ANTHROPIC_API_KEY: apiKey },
    env: { ANTHROPIC_BASE_URL: counter.url, PATH: TOOL_PATH },
  });
  try {
    const work = isTask
      ? doTask(world, one).then((task) => ({ task }))
      : reviewDiff(world, one).then((review) => ({ review }));
    const score = await Promise.race([work, stop]).catch((error) => ({ error: messageOf(error) }));
    // With no log to say what the requests cost, the cap must take the worst.
    const costUsd = await stateOf(world).then(committedUsd, () => (counter.requests() > 0 ? budgetUsd : 0));
    return { id: one.id, requests: counter.requests(), costUsd, ...score };
  } finally {
    await world.close();
    counter.close();
  }
}
