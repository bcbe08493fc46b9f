import { expect, test } from "vitest";
import { call, finish } from "../fakes/claude/index.ts";
import {
  ANALYSIS,
  buildPoints,
  critique,
  DESIGN,
  done,
  FEATURE,
  finds,
  inOrder,
  once,
  passes,
  ROUNDING,
  TWEAK,
  turns,
  write,
} from "../support/script.ts";
import { config, POINTS, POINTS_TESTS, productContext, testFile } from "../support/shop.ts";
import { story } from "./story.ts";

const GUARD = {
  file: "src/points.js",
  start: 2,
  end: 3,
  quote: `if (cents < 0) {\n    throw new RangeError("a price cannot be negative");`,
  severity: "blocking",
  title: "NaN gets through",
  why: "NaN is not below zero.",
  input: "`points(NaN)` gives NaN.",
};
const edit = (old: string, text: string) => call("edit", { path: "src/points.js", old, new: text });

test("a proven finding, a split, QA, holdouts, drift and the panel each have their effect", async () => {
  const stock = `import assert from "node:assert/strict";\nimport { readdirSync, readFileSync } from "node:fs";\nimport test from "node:test";
test("the README names every module", () => {
  for (const name of readdirSync("src")) assert.ok(readFileSync("README.md", "utf8").includes(name), name);
});\n`;
  const leak = { ...GUARD, start: 3, quote: "a price cannot be negative", title: "The message is not ours" };
  const answers = [1, 2, 3].map((question) => ({ question, yes: question > 1, note: "Tried it." }));
  const failsHoldout = turns(
    (asked) => critique(asked, { answers }),
    (asked) => critique(asked, { answers, findings: [GUARD] }),
  );
  const drift = [{ kind: "intended", what: "Loyalty is not in the first version's scope." }];
  const lesson = { for: "house-rules", text: "Test the rounding of money at a half." };
  const world = await story({
    files: { ".pdlc/product-context.md": productContext(1), "README.md": "basket.js\n", "test/readme.test.js": stock },
    script: {
      ...FEATURE,
      analyst: once([finish({ ...ANALYSIS, requirements: ANALYSIS.requirements.slice(0, 1) })]),
      architect: once([finish({ ...DESIGN, tasks: DESIGN.tasks.slice(0, 1) })]),
      actor: once((asked) => buildPoints(asked, ROUNDING)),
      skeptic: inOrder(finds({ ...ROUNDING.finding, test: ROUNDING.proof }), passes, failsHoldout, passes),
      advocate: once((asked) => critique(asked, asked.brief.includes("`drift`") ? { drift } : {})),
      director: once([finish({ upheld: [], reason: "Prices are whole cents, so NaN never comes." })]),
      fixer: inOrder(
        turns(
          [write(ROUNDING.proof.file, "\n"), ...ROUNDING.fix],
          [write(ROUNDING.proof.file, ROUNDING.proof.content), ROUNDING.fix[1]!],
        ),
        once([edit("a price cannot be negative", "negative price"), done("Reworded.")]),
      ),
      qaFixer: once([write("README.md", "basket.js, points.js\n"), done("Named the module.")]),
      security: inOrder(finds(leak), passes),
      retro: once([finish({ differed: "Rounding was wrong at first.", learnt: ["Halves matter."], lesson })]),
    },
  });
  await world.start();
  expect(world.gate()?.state).toBe("success");

  const [proven, overruled, panel] = world.reviews().flatMap(({ comments }) => comments);
  expect(proven).toMatchObject({ path: "src/points.js", line: 5, resolved: true });
  expect(proven?.body).toMatch(/F1 \(blocking, proven\).*Goes wrong with:.*gives 2, not 1.*pdlc ran and saw fail/s);
  expect(world.sentBack("fixer")[0]).toContain("is a critic's test: restore it");
  expect(await world.file(ROUNDING.proof.file)).toBe(ROUNDING.proof.content);
  expect(world.asked("qaFixer")[0]?.brief).toContain("the README names every module");

  expect(world.asked("skeptic")[2]?.brief).toContain("199 cents earn 1 point.");
  expect(world.sentBack("skeptic")).toEqual([expect.stringContaining("with no, so make a blocking finding")]);
  expect(world.asked("director")).toHaveLength(1);
  expect(world.said().join("\n")).toContain("the Director ruled:** F2 is overruled. Prices are whole cents");
  expect([overruled?.resolved, panel?.resolved]).toEqual([true, true]);
  expect((["architecture", "security", "quality"] as const).map((role) => world.asked(role).length)).toEqual([1, 2, 1]);
  expect(
    world
      .reviews()
      .map(({ body }) => body)
      .join("\n"),
  ).toContain("Intended: Loyalty is not in");

  expect(await world.file(".pdlc/decisions/1-loyalty-points.md")).toMatch(/Drift.*Split verdict.*NaN never comes/s);
  expect(await world.file(".pdlc/specs/1-loyalty-points/retro.md")).toMatch(
    /F1 Half a euro.*QA failed.*Halves matter/s,
  );
  expect(world.description()).toMatch(/Where to look first.*src\/points.js.*F1 Half a euro/s);
  expect(world.lastSaid()).toMatch(/A lesson for `.pdlc\/validation-criteria.md`.*compare\/pdlc-lesson\/1/);
  expect(await world.github.readFile("pdlc-lesson/1", ".pdlc/validation-criteria.md")).toContain(lesson.text);
  expect(await world.file(".pdlc/validation-criteria.md")).toBeUndefined();
});

test("a dismissal holds until its lines change", async () => {
  const world = await story({
    files: { ".pdlc/config.yml": config("limits: { fixCycles: 0 }") },
    script: { ...TWEAK, skeptic: finds(GUARD) },
  });
  await world.start();
  expect(world.lastSaid()).toMatch(/Findings need a person.*\*\*F1\*\* NaN gets through.*`\/pdlc dismiss/s);

  await world.maya.comment(world.pull.number, "/pdlc dismiss F1 Prices are integers.");
  await world.maya.commit(world.pull.head, { "README.md": "# Tea shop, with points\n" });
  await world.settle();
  expect(world.asked("skeptic").at(-1)?.opening).toMatch(/not to be raised again:\n- src\/points.js: NaN/);
  expect(world.reviews().flatMap(({ comments }) => comments)).toMatchObject([{ resolved: true }]);
  expect(world.description()).toContain("F1 NaN gets through was dismissed by maya");
  expect(world.gate()?.state).toBe("success");

  world.script.skeptic = finds({ ...GUARD, end: 2, quote: "if (cents < 0) {" });
  await world.maya.commit(world.pull.head, { "src/points.js": POINTS.replace("cannot", "must not") });
  await world.settle();
  expect(world.asked("skeptic").at(-1)?.opening).not.toContain("not to be raised again");
  expect(world.lastSaid()).toContain("**F2** NaN gets through");
  expect(world.gate()?.state).toBe("pending");
});

test("a person's pull request and a fork's get both critics, and nothing in them changes", async () => {
  const world = await story({
    script: { advocate: passes, skeptic: finds({ ...ROUNDING.finding, test: ROUNDING.proof }) },
  });
  const files = {
    "src/points.js": ROUNDING.source,
    "test/points.test.js": testFile("points", "points", ROUNDING.tests[0]!, POINTS_TESTS[1]!),
  };
  for (const [login, fork] of [
    ["dev", false],
    ["stranger", true],
  ] as const) {
    const author = world.github.as(login);
    const head = await author.commit(`${login}-points`, files, { fork });
    const pull = await author.openPull({ head: `${login}-points`, title: "Points", body: "Mine.", fork });
    await world.settle();
    await world.comment("/pdlc review", { on: pull });

    const told = world.asked("skeptic").at(-1)?.opening;
    // A green gate begins no log, so this comes from GitHub.
    expect(told).toContain("has run the project's checks on this commit, and they pass.");
    expect(told?.includes("Tests run with")).toBe(!fork);
    const [advocate, skeptic] = world.reviews(pull);
    expect(advocate?.body).toContain("**ADVOCATE: PASS** on this pull request.");
    expect(skeptic?.comments[0]?.body).toContain(fork ? "F1 (blocking):" : "F1 (blocking, proven):");
    expect(world.asked("skeptic").at(-1)?.tools.includes("run")).toBe(!fork);
    expect(world.github.pull(pull)).toMatchObject({ headSha: head, body: "Mine." });
    expect(world.gate(pull)?.state).toBe("success");
  }

  world.script.skeptic = passes;
  await world.github.as("dev").commit("dev-points", { "src/points.js": POINTS });
  await world.settle();
  await world.comment("/pdlc review", { on: 1 });
  expect(world.asked("skeptic").at(-1)?.opening).toContain("on this commit:\n<report>\ncommands: pass.");
  expect(world.reviews(1).at(-1)?.body).toContain("No findings in this pull request.** Fixed: F1.");
  expect(world.reviews(1).flatMap(({ comments }) => comments)).toMatchObject([{ resolved: true }]);
});
