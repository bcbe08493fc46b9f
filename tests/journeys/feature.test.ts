import { expect, test } from "vitest";
import { FEATURE } from "../support/script.ts";
import { LOYALTY_ISSUE } from "../support/shop.ts";
import { KEY } from "../support/world.ts";
import { story } from "./story.ts";

test("a labelled issue becomes a reviewed pull request, which merges only once the gate is green", async () => {
  const world = await story({ script: FEATURE, files: { ".pdlc/product-context.md": null } });
  const { github, maya } = world;

  const issue = await maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] }, { events: ["opened", "labeled"] });
  await world.settle();

  expect(github.pulls()).toHaveLength(1);
  expect(world.pull).toMatchObject({ draft: true, head: "pdlc/1-loyalty-points", title: "Loyalty points" });
  expect(github.reactions(issue).map(({ content }) => content)).toEqual(["eyes"]);
  expect(world.gate()?.state).toBe("pending");
  expect(world.lastSaid()).toContain("Is this for one shop only?");
  expect(world.lastSaid()).toContain("`/pdlc approve` takes the proposed answers");
  expect(world.asked("analyst")).toHaveLength(0);
  expect((await maya.merge(world.pull.number)).merged).toBe(false);

  await world.comment("/pdlc answer Yes, and it stays that way.");

  expect(world.asked("context")[1]?.brief).toContain("Yes, and it stays that way.");
  const said = world.said().join("\n");
  expect(said).toContain("one point for each whole euro");
  expect(said).toContain("```mermaid\nflowchart TD");
  expect(said).toContain("Name the tier");
  expect(await world.file(".pdlc/specs/1-loyalty-points/tasks.md")).not.toContain("[ ]");
  expect(await world.file(".pdlc/flows/1-loyalty-points.yml")).toContain("turns gold at 100 points");
  expect(await world.file(".pdlc/specs/1-loyalty-points/retro.md")).toMatch(/\| Build \| \d+ s \| 2 \| \$/);
  expect(world.claude.requests.filter(({ missedCache }) => missedCache)).toHaveLength(0);
  expect(world.asked("retro")).toHaveLength(0);
  for (const role of ["triage", "context", "analyst", "architect"] as const)
    expect(world.asked(role)[0]?.opening).toContain('<file name="src/basket.js">');

  const reviews = world.reviews().map(({ body }) => body);
  // The two batches are small, so they share a review if they are ready together.
  const subjects = reviews.map((body) => /^\*\*No findings in (?:batch(?:es)? )?(.*)\.\*\*/.exec(body)?.[1]);
  expect(subjects.join(", ").split(", ").sort()).toEqual(["b1", "b2", "the spec", "the whole change"]);
  expect(world.status()).toContain("**Team:** S1 file ownership, because the plan has independent groups of files.");
  for (const body of reviews) expect(body).toMatch(/ADVOCATE: PASS.*\n.*SKEPTIC: PASS/);

  expect(world.said().filter((text) => text.startsWith("### pdlc:"))).toHaveLength(1);
  expect(world.status()).toContain("### pdlc: Ready to merge");
  expect(world.status()).toContain("✅ **2.1**");
  expect(world.lastSaid()).toContain("Ready for you to review and merge.");
  expect(world.description()).toMatch(/Closes #1.*What changed.*Where to look first.*What is unproven/s);
  expect(world.gate()).toMatchObject({ state: "success", description: "3 criteria met, 5 tests passed" });
  expect(world.pull.draft).toBe(false);
  expect(await github.git("branch", "--format=%(refname:short)")).toBe("main\npdlc/1-loyalty-points");

  // Each role got its model, the Actors never saw the holdouts, and the key went nowhere else.
  expect(
    world
      .asked("actor")
      .map(({ model }) => model)
      .sort(),
  ).toEqual(["claude-haiku-5-5", "claude-sonnet-5-6"]);
  expect(world.asked("actor").some(({ opening }) => opening.includes("199 cents"))).toBe(false);
  expect(world.asked("skeptic").at(-1)?.brief).toContain("199 cents earn 1 point.");
  expect(
    github.jobs.filter(({ inputs }) => JSON.stringify(inputs).includes(KEY)).every(({ name }) => name === "work"),
  ).toBe(true);
  // Critics start with the code and the results that they would otherwise fetch, and share it through the cache.
  const onSpec = world.asked("specSkeptic")[0]?.opening;
  const [onBatch, ...later] = world.asked("skeptic").map(({ opening }) => opening);
  expect(onSpec).toContain('<file name="package.json">\n1\t{');
  expect(onSpec).not.toContain("Tests run with");
  expect(onBatch).toMatch(/related to that piece, and they passed.\nDo not repeat.*In place of \{files\}/s);
  expect(later.at(-1)).toMatch(/<product-context>.*\(new; whole\).*checks on this change, and they pass/s);
  expect(later.at(-1)).not.toContain("=== .pdlc/product-context.md");
  expect([...world.asked("advocate"), ...world.asked("skeptic")].filter((one) => one.missedCache)).toEqual([]);
  for (const role of ["architect", "specSkeptic", "actor", "skeptic"])
    expect(world.asked(role)[0]?.opening).toContain('<file name="src/basket.js">');
  expect(world.verdictWriters()).toEqual(["publish"]);

  expect((await maya.merge(world.pull.number)).merged).toBe(true);
  await world.settle();
  expect(github.issue(issue).state).toBe("closed");
  expect(world.status()).toContain("### pdlc: Merged");
});
