import { expect, test } from "vitest";
import { call, finish, maxTokens, refusal } from "../fakes/claude/index.ts";
import {
  buildPoints,
  critique,
  done,
  FEATURE,
  DESIGN,
  ANALYSIS,
  finds,
  inOrder,
  once,
  passes,
  ROUNDING,
  TWEAK,
  turns,
} from "../support/script.ts";
import { story } from "./story.ts";

const ROUNDS_UP = once((asked) => buildPoints(asked, ROUNDING));
const ONE_BATCH = {
  ...FEATURE,
  analyst: once([finish({ ...ANALYSIS, requirements: ANALYSIS.requirements.slice(0, 1) })]),
  architect: once([finish({ ...DESIGN, tasks: DESIGN.tasks.slice(0, 1) })]),
};

test("a SKEPTIC's finding is posted on its line, upheld, fixed and resolved", async () => {
  const world = await story({
    script: {
      ...ONE_BATCH,
      actor: ROUNDS_UP,
      skeptic: inOrder(finds(ROUNDING.finding), passes),
      director: once([finish({ upheld: ["F1"], reason: "150 cents do give 2 points." })]),
      fixer: once(ROUNDING.fix),
    },
  });
  await world.start();

  const failed = world.reviews().find(({ body }) => body.startsWith("**SKEPTIC: FAIL** on batch b1"));
  expect(failed?.comments).toMatchObject([{ path: "src/points.js", line: 5, resolved: true }]);
  expect(failed?.comments[0]?.body).toContain("F1 (blocking): Half a euro earns a whole point");
  expect(failed?.comments[0]?.body).toContain("Goes wrong with:** `points(150)` gives 2, not 1.");
  expect(await world.github.readFile(failed!.commitId, "src/points.js")).toContain("Math.round");
  const reviews = world.reviews().map(({ body }) => body);
  expect(reviews).toContainEqual(expect.stringContaining("**ADVOCATE: PASS** on batch b1"));
  expect(reviews).toContainEqual(expect.stringContaining("No findings in the fix to batch b1.** Fixed: F1."));
  expect(world.said().join("\n")).toContain("F1 is upheld");
  expect(world.asked("advocate").some(({ opening }) => opening.includes("Half a euro"))).toBe(false);
  expect(await world.file("src/points.js")).toContain("Math.floor");
  expect(world.gate()?.state).toBe("success");
});

test("an invented quote goes back once, is then dropped, and blocks nothing", async () => {
  const invented = { ...ROUNDING.finding, quote: "return cents * 1000;" };
  const world = await story({
    script: {
      ...TWEAK,
      skeptic: turns(
        (asked) => critique(asked, { findings: [invented] }),
        (asked) => {
          expect(asked.results[0]?.text).toContain(
            "The quote is not at src/points.js:5-5. It is nowhere in that file.",
          );
          return critique(asked, { findings: [invented] });
        },
      ),
    },
  });
  await world.start();

  expect(world.reviews()).toMatchObject([{ comments: [] }]);
  expect(world.reviews()[0]?.body).toContain("1 finding was dropped because the evidence did not hold");
  expect(world.reviews()[0]?.body).not.toContain("Half a euro");
  expect(world.gate()?.state).toBe("success");
});

test("after two fix cycles a finding goes to a person, who may ask for another or dismiss it", async () => {
  let attempt = 0;
  const world = await story({
    script: {
      ...TWEAK,
      actor: ROUNDS_UP,
      skeptic: inOrder(
        finds(ROUNDING.finding),
        once((asked) => critique(asked, { stillOpen: ["F1"] })),
      ),
      fixer: once(() => [
        call("edit", { path: "src/points.js", old: "export", new: `// Attempt ${++attempt}.\nexport` }),
        done("Explained the rounding."),
      ]),
    },
  });
  await world.start();

  expect(world.asked("fixer")).toHaveLength(2);
  expect(world.lastSaid()).toMatch(
    /Findings need a person.*1 finding is still open after 2 fix cycles.*F1.*src\/points.js:5.*\/pdlc dismiss/s,
  );
  expect(world.gate()?.state).toBe("pending");
  expect(world.pull.draft).toBe(true);

  await world.comment("/pdlc fix\r\nLook at Math.round.");
  expect(world.asked("fixer")[2]?.brief).toContain("Look at Math.round.");
  expect(world.lastSaid()).toContain("still open after 3 fix cycles");

  await world.comment("/pdlc dismiss F1 We round to the nearest euro on purpose.");
  expect(world.gate()?.state).toBe("success");
  expect(await world.file(".pdlc/decisions/1-loyalty-points.md")).toContain("We round to the nearest euro on purpose.");
  expect(world.description()).toContain("was dismissed by maya");
});

test("a review that is refused or cut off is never read as a pass, and a finding outside the diff goes in the body", async () => {
  const outside = {
    ...ROUNDING.finding,
    file: "src/basket.js",
    start: 1,
    end: 1,
    quote: "export function total(lines) {",
    severity: "minor",
    title: "Nothing calls points",
  };
  const world = await story({
    script: {
      ...TWEAK,
      skeptic: inOrder(
        () => maxTokens(),
        () => maxTokens(),
        () => maxTokens(),
        () => refusal(),
      ),
    },
  });
  await world.start();

  expect(world.reviews()).toEqual([]);
  expect(world.lastSaid()).toMatch(/A step failed.*refused to answer.*attempt 3 of 3.*\/pdlc resume/s);
  expect(world.gate()?.state).toBe("pending");

  world.script.skeptic = finds(outside);
  await world.comment("/pdlc resume");
  expect(world.reviews()).toMatchObject([{ comments: [] }]);
  expect(world.reviews()[0]?.body).toMatch(
    /SKEPTIC: PASS.*Nothing calls points.*\/blob\/[0-9a-f]{40}\/src\/basket.js#L1/s,
  );
  expect(world.gate()?.state).toBe("success");
});
