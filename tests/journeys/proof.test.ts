import { expect, test } from "vitest";
import { buildPoints, done, once, POINTS_FLOWS, passes, taskIdsOf, TWEAK, turns, write } from "../support/script.ts";
import { POINTS, POINTS_TESTS, testFile } from "../support/shop.ts";
import { story } from "./story.ts";

test("green tests with an unregistered criterion are blocked by the gate, and pdlc mends that itself", async () => {
  const world = await story({
    script: {
      ...TWEAK,
      actor: once((asked) => buildPoints(asked, { flows: POINTS_FLOWS.slice(0, 1) })),
      gateFixer: once([done("Registered the test for a negative price.", { flows: POINTS_FLOWS.slice(1) })]),
    },
  });
  await world.start();

  const statuses = world.pull.commits.flatMap(({ sha }) => world.gatesOn(sha));
  expect(statuses.filter(({ state }) => state !== "pending")).toMatchObject([
    { state: "failure", description: expect.stringMatching(/^reconciliation: .*1\.2/) },
    { state: "success" },
  ]);
  expect(world.asked("gateFixer")[0]?.brief).toMatch(/reconciliation: .*1\.2/);
  expect(world.asked("skeptic")[1]?.brief).toContain("Do the tests of the flow negative-price");
  expect(await world.file(".pdlc/specs/1-loyalty-points/retro.md")).toContain(
    "The gate's reconciliation check blocked",
  );
  expect(world.pull.draft).toBe(false);
});

test("a task is ticked only once code has seen its tests fail without the change and pass with it", async () => {
  const complaints: string[] = [];
  const hollow = POINTS_FLOWS.map(
    ({ tests }) => `test(${JSON.stringify(tests[0])}, () => assert.equal(total([]), 0));`,
  );
  const claim = (asked: Parameters<typeof taskIdsOf>[0], ...edits: ReturnType<typeof write>[]) => {
    complaints.push(asked.results.at(-1)?.text ?? "");
    return [...edits, done("Added points.", { tasks: taskIdsOf(asked), flows: POINTS_FLOWS })];
  };
  const tests = (...lines: string[]) => write("test/points.test.js", testFile("points", "points", ...lines));
  const world = await story({
    script: {
      ...TWEAK,
      actor: turns(
        (asked) => claim(asked),
        (asked) =>
          claim(
            asked,
            write("src/points.js", POINTS),
            write("test/points.test.js", testFile("total", "basket", ...hollow)),
          ),
        (asked) => claim(asked, tests(POINTS_TESTS[0]!, POINTS_TESTS[1]!.replace("test(", "test.skip("))),
        (asked) => claim(asked, tests(...POINTS_TESTS)),
      ),
    },
  });
  await world.start();

  expect(complaints[1]).toContain("No file has changed");
  expect(complaints[2]).toMatch(/without the change/);
  expect(complaints[3]).toContain("was skipped");
  expect(await world.github.git("log", "--format=%s", "-S[x]", `main..${world.pull.headSha}`)).toBe(
    "Tick the tasks and register the flows",
  );
  expect(world.gate()?.state).toBe("success");
});

test("a push after green is reviewed and judged again, while a merge of the base keeps the reviews", async () => {
  const world = await story({ script: TWEAK });
  await world.start();
  const { github, maya } = world;
  const { number, head } = world.pull;

  await maya.commit("main", { "NOTES.md": "Order more oolong.\n" });
  await maya.updateBranch(number);
  expect((await maya.merge(number)).merged).toBe(false);
  await world.settle();
  expect(world.gate()?.state).toBe("success");
  expect(world.asked("skeptic")).toHaveLength(1);

  world.script.skeptic = (asked) => {
    expect(world.gate()?.state).not.toBe("success");
    return passes(asked);
  };
  const pushed = await maya.commit(head, { "src/points.js": `// Whole euros only.\n${POINTS}` });
  expect((await maya.merge(number)).merged).toBe(false);
  await world.settle();

  const diff = /<diff>.*<\/diff>/s.exec(world.asked("skeptic")[1]?.opening ?? "")?.[0];
  expect(diff).toContain("+// Whole euros only.");
  expect(world.asked("skeptic")[1]?.opening).not.toContain("related to that piece");
  expect(diff).not.toMatch(/oolong|points.test.js/);
  expect(await github.git("merge-base", pushed, world.pull.headSha)).toBe(pushed);
  expect((await maya.merge(number)).merged).toBe(true);
});
