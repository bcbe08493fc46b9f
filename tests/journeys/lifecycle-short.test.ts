import { expect, test } from "vitest";
import { call, finish } from "../fakes/claude/index.ts";
import {
  BUG_FIX,
  BUG_ISSUE,
  buildPoints,
  done,
  inOrder,
  once,
  POINTS_FLOWS,
  SMALL_SPEC,
  TWEAK,
  taskIdsOf,
  turns,
  write,
} from "../support/script.ts";
import { config, LOYALTY_ISSUE, POINTS, POINTS_TESTS, testFile } from "../support/shop.ts";
import { story } from "./story.ts";

const CI_ON_MAIN = `on: { push: { branches: [main] } }\njobs: { check: { runs-on: ubuntu-24.04, steps: [{ run: "true" }] } }\n`;

test("a bug that does not reproduce is asked about, and then fixed on a drafted context", async () => {
  const tried = "I called `label(0)` only through `total`. Where is it shown?";
  const world = await story({
    files: { ".pdlc/product-context.md": null, ".github/workflows/ci.yml": CI_ON_MAIN },
    script: { ...BUG_FIX, actor: inOrder(once([done("Not reproduced.", { blocked: tried })]), BUG_FIX.actor!) },
  });
  await world.start(BUG_ISSUE);
  expect(world.asked("actor")[0]?.brief).toContain("reproduce the bug with a regression test");
  expect(world.lastSaid()).toMatch(/An Actor is blocked.*Where is it shown\?.*`\/pdlc answer <text>`/s);
  expect(world.status()).toMatch(/### pdlc: An Actor is blocked\s+I called .* Where is it shown\?\s+\*\*Next:/);
  expect(world.gate()?.state).toBe("pending");

  await world.comment("/pdlc answer Call label(0) itself.");
  expect(world.asked("actor")[1]?.brief).toMatch(/Where is it shown\?.*Call label\(0\) itself./s);
  expect(world.sentBack("actor")[0]).toContain("The related tests fail.");
  expect(world.gate()?.state).toBe("success");
  expect(world.status()).toContain("No CI of the repository's own has started on this commit.");
  // Triage, the context, the Actor and the SKEPTIC, and the attempt that was blocked.
  expect(world.asked()).toHaveLength(4 + 1);
  expect(world.description()).toMatch(
    /\*\*1.1\*\* When the basket is empty.*had no case for zero.*pdlc's draft.*Bug fix/s,
  );

  await world.comment("/pdlc retro");
  expect(world.lastSaid()).toMatch(/Retrospective: An empty basket.*\| All \| \d+ s \| 5 \|.*An Actor was blocked/s);
});

test("a clean iteration is quiet and formatted, and its revision retires what changed", async () => {
  const untidy = POINTS.replace("Math.floor", "Math.floor   ");
  const world = await story({
    files: {
      ".pdlc/config.yml": config().replace("commands:", `commands:\n  format: sed -i "s/floor  */floor/" {files}`),
    },
    script: {
      ...TWEAK,
      triage: once([finish({ path: "full", reason: "A capability.", spec: SMALL_SPEC })]),
      actor: turns(
        (asked) => buildPoints(asked, { source: untidy }).slice(0, 2),
        [done("Added points.", { flows: POINTS_FLOWS })],
        (asked) => buildPoints(asked).slice(2),
      ),
    },
  });
  const issue = await world.maya.openIssue(LOYALTY_ISSUE);
  await world.comment("/pdlc start tweak", { on: issue });

  expect(world.sentBack("actor")[0]).toMatch(/The files were formatted.\nThe related tests pass/);
  expect(world.sentBack("actor")[1]).toContain("Task 1 is still open.");
  expect(await world.file("src/points.js")).toBe(POINTS);
  expect(world.gate()?.state).toBe("success");
  expect(world.description()).toMatch(
    /Where to look first\*\*\s+- \[`src\/points.js`\]\S+: Earn points\n\n.*Iteration: chosen by maya/s,
  );
  expect(world.status()).not.toContain("CI");
  expect(world.asked()).toHaveLength(3);
  const notifications = [world.pull, ...world.said(issue), ...world.said(), ...world.reviews()];
  expect(notifications.length).toBeLessThanOrEqual(4);

  const criteria = [SMALL_SPEC.criteria[0], "If the price is negative, the shop shall give no points."];
  const refund = `test("gives nothing for a refund", () => assert.deepEqual([points(-1), points(-500)], [0, 0]));`;
  const tasks = [{ ...SMALL_SPEC.tasks[0], title: "Allow refunds", criteria: [2] }];
  Object.assign(world.script, {
    triage: once([finish({ path: "tweak", reason: "Small.", spec: { ...SMALL_SPEC, criteria, tasks } })]),
    actor: once((asked) => [
      write("test/points.test.js", testFile("points", "points", POINTS_TESTS[0]!, refund)),
      call("edit", {
        path: "src/points.js",
        old: `throw new RangeError("a price cannot be negative")`,
        new: "return 0",
      }),
      done("A refund earns nothing.", {
        tasks: taskIdsOf(asked),
        flows: [{ id: "refund", covers: ["1.3"], tests: ["gives nothing for a refund"] }],
        retires: [{ test: "refuses a negative price", reason: "Criterion 1.2 is gone." }],
      }),
    ]),
  });
  await world.comment("/pdlc pause");
  await world.comment("/pdlc revise A refund earns nothing.");
  expect(world.lastSaid()).toBe("Noted. The run is paused, so this starts after `/pdlc resume`.");
  expect(world.status()).toMatch(/### pdlc: Paused.*`\/pdlc resume` goes on/s);
  expect(world.asked()).toHaveLength(3);

  await world.comment("/pdlc resume");
  expect(world.said().join("\n")).toMatch(/The spec is revised.*Retired \*\*1.2\*\*.*New \*\*1.3\*\*/s);
  expect(world.asked("actor").map(taskIdsOf)).toEqual([["1"], ["2"]]);
  expect(world.asked("skeptic").at(-1)?.brief).not.toContain("negative-price");
  expect(await world.file(".pdlc/flows/1-loyalty-points.yml")).not.toContain("negative");
  expect(world.description()).toMatch(/\*\*1.1\*\*.*\n.*\*\*1.3\*\*/);
  expect(world.gate()?.state).toBe("success");
  expect(world.lastSaid()).toContain("Ready for you to review and merge.");
});
