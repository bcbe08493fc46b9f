import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { gitIn } from "../bench/large.ts";
import { overheadBytes, REQUEST, SMALL_EDIT, SMALL_PROJECT } from "../bench/overhead/task.ts";
import { roleOf } from "../support/script.ts";
import { TIER, TIER_TEST, testFile } from "../support/shop.ts";
import { story } from "./story.ts";

const NO_FETCH = fileURLToPath(new URL("../support/no-fetch.cjs", import.meta.url));

test("a small edit is cheap, and a branch that began long ago is judged from where it began", async () => {
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(NO_FETCH)}` };
  const world = await story({ script: SMALL_EDIT, files: SMALL_PROJECT, env });
  const { github, maya } = world;
  const dev = github.as("dev");
  await dev.commit("tier", { "src/tier.js": TIER, "test/tier.test.js": testFile("tier", "tier", TIER_TEST) });
  const later = Array.from(
    { length: 120 },
    (_, n) =>
      `commit refs/heads/main\ncommitter A <a@example.test> now\ndata 0\n${n === 0 ? "from refs/heads/main^0\n" : ""}M 644 inline NOTES.md\ndata <<.\n${n}\n.\n\n`,
  );
  const gitDir = await github.git("rev-parse", "--absolute-git-dir");
  gitIn(gitDir, later.join(""))("fast-import", "--quiet", "--date-format=now");

  await maya.openIssue({ ...REQUEST, labels: ["pdlc"] }, { events: ["opened", "labeled"] });
  await world.settle();

  expect(world.gate()?.state).toBe("success");
  const actors = world.claude.requests.filter((request) => roleOf(request) === "actor");
  expect(actors).toHaveLength(2);
  expect(overheadBytes(actors[0]!)).toBeLessThanOrEqual(7000);

  const pull = await dev.openPull({ head: "tier", title: "Tier" });
  await world.settle();
  expect(world.gate(pull)?.state).toBe("success");
});
