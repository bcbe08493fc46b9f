// The faults in docs/field-reports.md that no other journey meets.
import { expect, test } from "vitest";
import { call, finish, refusal } from "../fakes/claude/index.ts";
import { ANALYSIS, buildPoints, DESIGN, FEATURE, once, passes, TWEAK } from "../support/script.ts";
import { BASKET, config } from "../support/shop.ts";
import { story } from "./story.ts";

const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, at) => make(at));

test("signed commits keep modes, links and merges, and a crowded pull request keeps one status comment", async () => {
  const tools = "mkdir bin; echo '#!/bin/sh' > bin/count; chmod +x bin/count; ln -s README.md README.txt";
  const world = await story({
    requiredSignatures: "ruleset",
    script: { ...TWEAK, actor: once((asked) => [call("run", { command: tools }), ...buildPoints(asked)]) },
  });
  const { github, maya } = world;
  await world.start();
  const { number } = world.pull;

  const status = () => github.comments(number).filter(({ body }) => body.startsWith("<!-- pdlc:status"));
  const [original] = status();
  const forged = "<!-- pdlc:status -->\nAll is well.";
  for (const body of [...times(250, String), forged]) await github.as("mallory").comment(number, body);
  // With its own comment gone, the copy is the first that pdlc meets.
  await maya.deleteComment(original!.id);
  const main = await maya.commit("main", { "NOTES.md": "Order more oolong.\n" });
  await world.comment("/pdlc sync");

  expect(status()).toMatchObject([{ author: "mallory", body: forged }, { author: original!.author }]);
  expect(world.status()).toContain("Ready to merge");
  const { headSha, commits } = world.pull;
  expect(commits.filter(({ sha }) => !github.isVerified(sha))).toEqual([]);
  expect(await github.git("log", "--merges", "--format=%P", `main..${headSha}`)).toContain(main);
  expect(await github.git("ls-tree", "-r", headSha, "README.txt", "bin")).toMatch(/^120000 .*\n100755 /);
});

test("a spec of 70,000 characters is committed whole, and its comments fit and link to it", async () => {
  const constraints = times(700, (index) => `Rule ${index}: ${"prices are whole cents, ".repeat(4)}always.`);
  const swelling = times(300, () => "a < b & c < d ".repeat(7)).join("\n\n");
  const tasks = DESIGN.tasks.map((task) => ({ ...task, details: times(200, () => "a <b> ".repeat(12)) }));
  const world = await story({
    files: { ".pdlc/config.yml": config("lifecycle:\n  pauseAfterPlanning: true\n") },
    script: {
      ...FEATURE,
      analyst: once([finish({ ...ANALYSIS, constraints })]),
      architect: once([finish({ ...DESIGN, approach: swelling, tasks })]),
    },
  });
  await world.start();

  const requirements = (await world.file(".pdlc/specs/1-loyalty-points/requirements.md"))!;
  expect(requirements.length).toBeGreaterThan(70_000);
  expect(constraints.filter((line) => !requirements.includes(line))).toEqual([]);
  const said = world.said().join("\n");
  for (const name of ["requirements", "design", "tasks"])
    expect(said).toMatch(new RegExp(`This is the first part of \\[.*?\\]\\(\\S+/blob/\\w{40}/\\S+/${name}\\.md\\)`));
  expect(said.split("</details>").length).toBe(said.split("<details>").length);
});

test("a diff of 301 files and 20,001 lines is judged from its merge base, and passes review only when all is read", async () => {
  const line = (file: number, at: number) => `Tea ${file}, note ${at}.`;
  const notes = times(301, (file) => [`notes/${file}.txt`, times(67, (at) => `${line(file, at)}\n`).join("")]);
  const world = await story({
    script: { advocate: passes, skeptic: (asked) => (asked.opening.includes("part 2 of") ? refusal() : passes(asked)) },
  });
  const { github, maya } = world;
  await github.as("dev").commit("notes", Object.fromEntries(notes));
  // The base moves on and breaks, which is no part of this change.
  for (const index of [1, 2, 3]) await maya.commit("main", { "src/basket.js": `${BASKET}throw ${index};\n` });
  const pull = await github.as("dev").openPull({ head: "notes", title: "Notes" });
  await world.settle();
  await world.comment("/pdlc review", { on: pull });
  expect(world.gate(pull)).toMatchObject({ state: "success", description: "2 tests passed" });
  expect(world.reviews(pull)).toEqual([]);
  expect(world.lastSaid(pull)).toContain("/pdlc resume");

  world.script.skeptic = passes;
  await world.comment("/pdlc resume", { on: pull });
  expect(world.reviews(pull)).toMatchObject([{ body: expect.stringContaining("No findings") }]);
  const read = world.asked("skeptic").flatMap(({ opening }) => opening.match(/(?<=\t\+)Tea .*/g) ?? []);
  expect(new Set(read).size).toBe(301 * 67);
  expect(world.asked("skeptic").some(({ opening }) => opening.includes("=== src/basket.js"))).toBe(false);
});
