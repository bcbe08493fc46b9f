// npx tsx tests/stored/record.ts: keeps a run of today's format as a fixture. An existing one is never replaced.
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { LOG_VERSION } from "../../src/run/events.ts";
import { call, finish } from "../fakes/claude/index.ts";
import { writeFiles } from "../support/repository.ts";
import { buildPoints, buildTier, critique, done, FEATURE, once, POINTS_FLOWS, ROUNDING } from "../support/script.ts";
import { config } from "../support/shop.ts";
import { openWorld } from "../support/world.ts";

const folder = fileURLToPath(new URL(`../fixtures/v${LOG_VERSION}`, import.meta.url));
if (existsSync(folder)) throw new Error(`${folder} exists, and later versions must go on opening it.`);

const manual = { id: "wording", covers: ["1.2"], tests: [], manual: "The error must read kindly." };
const findings = [
  { ...ROUNDING.finding, test: ROUNDING.proof },
  { ...ROUNDING.finding, start: 3, end: 3, quote: "cannot be negative", severity: "minor", title: "A stiff message" },
];
let hasFound = false;
const world = await openWorld({
  files: {
    ".pdlc/product-context.md": null,
    ".pdlc/config.yml": config("limits:\n  budgetUsd: 10\n"),
    ".pdlc/validation-criteria.md": "# House rules\n\n- Money is whole cents.\n",
  },
  script: {
    ...FEATURE,
    actor: once((asked) =>
      asked.brief.includes("src/points.js")
        ? buildPoints(asked, { ...ROUNDING, flows: [...POINTS_FLOWS, manual] })
        : buildTier(asked),
    ),
    skeptic: once((asked) => {
      const isDue = !hasFound && asked.opening.includes("+  return Math.round");
      hasFound ||= isDue;
      return critique(asked, { findings: isDue ? findings : [] });
    }),
    director: once([finish({ upheld: ["F1"], reason: "It does round up." })]),
    fixer: once(ROUNDING.fix),
    feedback: once([call("edit", { path: "README.md", old: "tea.", new: "tea, with points." }), done("Said so.")]),
  },
});
try {
  await world.start();
  for (const commands of [
    ["budget 12", "answer Yes, one shop."],
    ["dismiss F2 It is clear enough.", "approve"],
    ["pause", "resume", "fix Mention points in the README."],
  ]) {
    for (const command of commands) await world.maya.comment(world.pull.number, `/pdlc ${command}`);
    await world.settle();
  }
  if (!(await world.maya.merge(world.pull.number)).merged) throw new Error(`The run is not green: ${world.status()}`);
  await world.comment("/pdlc accept");

  const { github } = world;
  const own = (await github.git("ls-tree", "-r", "--name-only", "main", ".pdlc")).split("\n");
  for (const [ref, file] of [["refs/pdlc/runs/1", "log.jsonl"], ...own.map((name) => ["main", name])]) {
    const text = (await github.readFile(ref!, file!))!.replaceAll(github.url, "https://github.example.test");
    writeFiles(folder, { [path.normalize(file!)]: text });
  }
} finally {
  await world.close();
}
