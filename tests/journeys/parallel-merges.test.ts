import { expect, test } from "vitest";
import { moduleOf, moduleWork, planScript } from "../support/plans.ts";
import { buildPoints, done, inOrder, once, TWEAK, write } from "../support/script.ts";
import { POINTS } from "../support/shop.ts";
import { story } from "./story.ts";

const GRAPH = { tax: [], tip: [] };
const readme = (...lines: string[]) => `# Tea shop\n\n${lines.join("\n")}\n`;

test("batches that collide, a person's push and a conflict with the base all survive", async () => {
  let pushed: Promise<string> | undefined;
  const world = await story({
    // Long enough for the prompt cache to be worth a wait.
    files: { "AGENTS.md": "Keep every price in whole cents.\n".repeat(600) },
    script: {
      ...planScript(GRAPH),
      actor: once(async (asked) => {
        await (pushed ??= world.github.as("dev").commit(world.pull.head, { "NOTES.md": "By hand.\n" }));
        const work = moduleWork(GRAPH, asked);
        return [work.tests, work.source, write("README.md", readme(`Has ${moduleOf(asked)}.`)), work.finish()];
      }),
      merger: inOrder(
        once([write("README.md", readme("Has tax.", "Has tip.")), done("Kept both lines.")]),
        once([write("README.md", readme("Sells tea.", "Has tax.", "Has tip.")), done("Kept the base's line.")]),
      ),
    },
  });
  const { github, maya } = world;
  const history = async () => (await github.git("rev-list", "--parents", world.pull.headSha)).split("\n");

  await world.start();

  const [merger] = world.asked("merger");
  for (const said of ["Added `tax`.", "Added `tip`.", "Conflicts in README.md"]) expect(merger?.brief).toContain(said);
  expect(await world.file("README.md")).toBe(readme("Has tax.", "Has tip."));
  expect((await history()).join(" ")).toContain(await pushed);
  expect(await world.file("NOTES.md")).toBe("By hand.\n");
  const strayed = world.asked("skeptic").filter(({ opening }) => opening.includes("its tasks do not name: README.md"));
  expect(strayed).toHaveLength(2);
  expect(strayed[1]?.opening).toMatch(/\+Has t(ax|ip)\./);
  expect(world.gate()?.state).toBe("success");

  // The Actors' common prefix ends at a cache breakpoint of its own, before any file of theirs.
  const [one, other] = world.asked("actor").map(({ body }) => {
    const blocks: any[] = body.messages[0].content;
    return blocks.slice(0, 1 + blocks.findIndex((block) => block.cache_control));
  });
  expect(JSON.stringify(one)).toContain("whole cents");
  expect(one).toEqual(other);

  const before = world.pull.headSha;
  const base = await maya.commit("main", { "README.md": readme("Sells tea.") });
  const reviews = world.reviews().length;
  await world.comment("/pdlc sync");

  expect(await history()).toContainEqual(expect.stringContaining(` ${before} ${base}`));
  expect(await world.file("README.md")).toBe(readme("Sells tea.", "Has tax.", "Has tip."));
  expect(world.reviews()).toHaveLength(reviews + 1);
  expect(world.gate()?.state).toBe("success");
  expect((await maya.merge(world.pull.number)).merged).toBe(true);
}, 240_000);

test("a push that merges cleanly but breaks the batch is caught by the retest", async () => {
  const rate = (name: string) => ({ "src/rate.js": `export const ${name} = 100;\n` });
  const using = (name: string) => `import { ${name} } from "./rate.js";\n${POINTS.replace("100", name)}`;
  const world = await story({
    files: rate("RATE"),
    script: {
      ...TWEAK,
      actor: once(async (asked) => {
        await world.github.as("dev").commit(world.pull.head, rate("CENTS"));
        return buildPoints(asked, { source: using("RATE") });
      }),
      merger: once([write("src/points.js", using("CENTS")), done("Took the new name.")]),
    },
  });

  await world.start();

  expect(world.asked("merger")[0]?.brief).toContain("The merge is clean, but tests fail on it.");
  expect(await world.file("src/rate.js")).toContain("CENTS");
  expect(await world.file("src/points.js")).toBe(using("CENTS"));
  expect(world.gate()?.state).toBe("success");
}, 240_000);
