import { expect, test } from "vitest";
import { call, finish } from "../fakes/claude/index.ts";
import { moduleOf, moduleWork, planScript } from "../support/plans.ts";
import { DESIGN, done, inOrder, once, task, taskIdsOf, turns, write } from "../support/script.ts";
import { testFile } from "../support/shop.ts";
import { story } from "./story.ts";

const CHAIN = { base: [], net: ["base"], gross: ["net"], tax: ["gross"], tip: ["gross"] };
const blocked = (why: string) => once([done("Stopped.", { blocked: why })]);
const rule = (question: string, ruling: string) => once([finish({ rulings: [{ question, ruling }] })]);

const extra = (name: string) => `export const ${name} = (cents) => cents * 2;\n`;
const extrasTest = (...names: string[]) =>
  testFile(
    names.join(", "),
    "extras",
    ...names.map((name) => `test("${name} doubles", () => assert.equal(${name}(7), 14));`),
  );

test("one chain is built by four teams in turn, as a maintainer names them", async () => {
  const tasks = [
    task("Add base", "base", ["1.1"]),
    task("Add net", "net", ["1.2"], { after: [1] }),
    task("Add gross", "gross", ["1.3"], { after: [2] }),
    task("Add tax", "extras", ["1.4"], { after: [3] }),
    task("Add tip", "extras", ["1.5"], { after: [3] }),
  ];
  const work = (asked: Parameters<typeof moduleWork>[1]) => moduleWork(CHAIN, asked);
  const world = await story({
    script: {
      ...planScript(CHAIN, { ...DESIGN, tasks }),
      actor: inOrder(
        once((asked) => [work(asked).tests, work(asked).source, work(asked).finish({ notes: "Never round." })]),
        blocked("This wants tests written apart."),
      ),
    },
  });

  await world.start();

  expect(world.status()).toContain("**Team:** S4 pipeline, because the plan is a chain of 4 batches.");
  expect(world.asked("actor")[0]?.brief).toContain("You are one link of a chain.");
  expect(world.asked("actor")[1]?.brief).toContain("Never round.");
  expect(world.asked("actor")[1]?.opening).toContain('<file name="src/base.js">');

  // S2: the Builder gets it wrong, which only the joined halves show.
  const tests = once((asked) => [work(asked).tests, work(asked).finish()]);
  const code = once((asked) => [work(asked).source, work(asked).finish()]);
  Object.assign(world.script, {
    tester: inOrder(tests, blocked("Is gross rounded?")),
    builder: inOrder(
      turns(
        (asked) => [
          write("src/net.js", "export const net = () => 0;\n"),
          write("test/own.test.js", ""),
          work(asked).finish(),
        ],
        (asked) => {
          expect(asked.results.at(-1)?.text).toContain("test/own.test.js is the Tester's to write");
          return [call("run", { command: "rm test/own.test.js" }), work(asked).finish()];
        },
      ),
      code,
    ),
    joiner: once((asked) => [work(asked).source, done("Mended `net`.")]),
  });
  await world.comment("/pdlc revise use S2");

  expect(world.said().join("\n")).toContain("The team is now S2 Tester and Builder");
  expect(world.asked("joiner").map(moduleOf)).toEqual(["net"]);
  expect(world.asked("joiner")[0]?.brief).toContain("net doubles");
  expect(world.asked("tester")[0]?.opening).not.toContain("() => 0");
  expect(world.asked("builder")[0]?.opening).not.toContain("net doubles");
  expect(world.lastSaid()).toContain("Is gross rounded?");

  // S3: Product settles the question, and halves that fit need no further Actor.
  Object.assign(world.script, {
    tester: tests,
    teammate: inOrder(
      once([finish({ rulings: [] })]),
      rule("Is gross rounded?", "No, it stays exact."),
      once([finish({ rulings: [], blocked: "Is a tip lawful?" })]),
    ),
  });
  await world.comment("/pdlc revise S3");

  expect(world.asked("tester").at(-1)?.brief).toContain("No, it stays exact.");
  expect(world.asked("skeptic").at(-1)?.opening).toContain("No, it stays exact.");
  expect(world.asked("joiner")).toHaveLength(1);
  expect(world.lastSaid()).toContain("Is a tip lawful?");

  // S5: two Actors write the same two files.
  Object.assign(world.script, {
    actor: once((asked) => {
      const [id] = taskIdsOf(asked);
      const name = id === "4" ? "tax" : "tip";
      const flows = [{ id: "doubles", covers: [`1.${id}`], tests: [`${name} doubles`] }];
      return [
        write("src/extras.js", extra(name)),
        write("test/extras.test.js", extrasTest(name)),
        done(`Added ${name}.`, { tasks: [id], flows }),
      ];
    }),
    joiner: once([
      write("src/extras.js", extra("tax") + extra("tip")),
      write("test/extras.test.js", extrasTest("tax", "tip")),
      done("Kept both."),
    ]),
  });
  await world.comment("/pdlc revise swarm");

  expect(world.asked("actor").slice(2).flatMap(taskIdsOf).sort()).toEqual(["4", "5"]);
  expect(world.asked("joiner").at(-1)?.brief).toMatch(/Added tax\..*Conflict markers are left in src\/extras\.js/s);
  expect(await world.file("src/extras.js")).toBe(extra("tax") + extra("tip"));
  expect(world.gate()?.state).toBe("success");
  expect([world.asked("analyst").length, world.asked("architect").length]).toEqual([1, 1]);
  expect(await world.file(".pdlc/decisions/1-loyalty-points.md")).toMatch(
    /No, it stays exact.*S5 swarm.*maya chose it/s,
  );
  expect(await world.github.git("branch", "--format=%(refname:short)")).toBe("main\npdlc/1-loyalty-points");
}, 240_000);
