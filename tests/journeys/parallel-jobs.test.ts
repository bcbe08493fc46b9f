import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { httpError } from "../fakes/claude/index.ts";
import { moduleOf, planScript } from "../support/plans.ts";
import { TWEAK } from "../support/script.ts";
import { config } from "../support/shop.ts";
import { story } from "./story.ts";

const starts = (entries: any[], kind: string) =>
  entries.map(({ event }) => event).filter(({ type, step }) => type === "step.started" && step.kind === kind);

test("a second lane builds one batch and dies in the next, which is then built elsewhere", async () => {
  const script = planScript({ tax: [], tip: [], fee: [] });
  let release = () => {};
  const died = new Promise<void>((resolve) => (release = resolve));
  const world = await story({
    files: { ".pdlc/config.yml": config("limits:\n  width: 1\n  jobs: 2\n") },
    script: {
      ...script,
      async actor(asked) {
        if (moduleOf(asked) === "tax") await died;
        if (world.asked("actor").length === 3 && moduleOf(asked) === "fee") {
          world.github.jobs.findLast(({ inputs }) => inputs.lane === "2")!.kill();
          release();
        }
        return script.actor!(asked);
      },
    },
  });
  const { github } = world;

  await world.maya.openIssue({ title: "Rates", labels: ["pdlc"] });
  await world.settle({ deaths: 1 });

  const entries = await world.events();
  const builds = starts(entries, "build");
  expect(builds.map(({ step }) => step.job.key)).toEqual(["b1", "b2", "b3", "b3"]);
  expect(builds.slice(0, 3).map(({ lane }) => lane)).toEqual([undefined, 2, 2]);
  expect(builds[3].lease).not.toBe(builds[2].lease);
  expect(entries.find(({ event }) => event.type === "step.failed" && event.id === builds[2].id).event).toMatchObject({
    failure: { kind: "lost" },
    costUsd: builds[2].allowanceUsd,
  });
  expect(entries.filter(({ event }) => event.byPerson)).toEqual([]);
  expect(github.runs.map(({ title }) => title)).toEqual(expect.arrayContaining(["pdlc work 1", "pdlc work 1 lane 2"]));

  const lanes = github.jobs.filter(({ inputs }) => inputs.lane === "2").map(({ id }) => id);
  const written = github.requests.filter((one) => lanes.includes(world.jobOf(one)?.id ?? 0) && one.method !== "GET");
  expect(
    written.filter(
      ({ route, body }) => route !== "actions.createWorkflowDispatch" && !body?.query?.startsWith("query"),
    ),
  ).toEqual([]);
  const markers = [...github.comments(world.pull.number), ...github.reviews(world.pull.number)].map(
    ({ body }) => body.split("\n")[0],
  );
  expect(markers).toEqual([...new Set(markers)]);
  expect(world.gate()).toMatchObject({ state: "success", description: expect.stringContaining("3 criteria met") });
}, 240_000);

test("a job past its time finishes its step, through a rate limit, and hands the rest to a successor", async () => {
  const world = await story({
    files: { ".pdlc/config.yml": config("limits:\n  jobMinutes: 0.05\n") },
    script: {
      ...TWEAK,
      async actor(asked) {
        if (world.asked("actor").length > 1) return TWEAK.actor!(asked);
        await sleep(3000);
        return httpError(429, "Slow down.");
      },
    },
  });

  await world.start();

  const entries = await world.events();
  const [[build], [integration]] = [starts(entries, "build"), starts(entries, "integrate")];
  expect(integration.lease).not.toBe(build.lease);
  expect(entries.filter(({ event }) => event.type === "step.failed")).toEqual([]);
  expect(world.gate()?.state).toBe("success");
}, 240_000);
