import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { pdlcAction } from "../fakes/actions/steps.ts";
import { story } from "../journeys/story.ts";
import { cleanEnv } from "../support/repository.ts";
import { TWEAK } from "../support/script.ts";
import { SHOP } from "../support/shop.ts";
import { KEY } from "../support/world.ts";
import { ACTION_BRANCH } from "./scratch.ts";

test("the smoke test leaves a repository with work alone, fails on a wrong key, and passes on a scratch one", async () => {
  const world = await story({
    mode: "action",
    script: TWEAK,
    apiPrefix: "/api/v3",
    secrets: {},
    requiredChecks: [],
    actionsMayOpenPulls: false,
    files: { ...Object.fromEntries(Object.keys(SHOP).map((file) => [file, null])), "README.md": "", "thesis.tex": "" },
    actions: { [`acme/shop@${ACTION_BRANCH}`]: pdlcAction() },
  });
  const { github, maya } = world;
  const smoke = (key: string) =>
    new Promise<{ code: unknown; said: string }>((resolve) => {
      const env = cleanEnv({
        GH_HOST: new URL(github.url).host,
        GH_ENTERPRISE_TOKEN: maya.token,
        ANTHROPIC_API_KEY: key,
        PDLC_DIST: process.env.PDLC_DIST ?? "dist",
      });
      const args = ["run", "-s", "--ignore-scripts", "smoke", "--", `${github.url}/acme/shop`, "--minutes", "2.5"];
      const cwd = fileURLToPath(new URL("../..", import.meta.url));
      execFile("npm", args, { cwd, env: { ...env, npm_config_update_notifier: "false" } }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, said: stdout + stderr }),
      );
    });

  expect(await smoke(KEY)).toEqual({ code: 2, said: expect.stringContaining("holds work, so it was left alone") });
  expect([github.pushes, github.secrets]).toEqual([[], {}]);

  await maya.commit("main", { "thesis.tex": null });
  expect(await smoke("sk-ant-wrong-0000")).toEqual({ code: 1, said: expect.stringMatching(/FAIL.*ANTHROPIC_API_KEY/) });

  const { code, said } = await smoke(KEY);
  expect([code, said.match(/^ok /gm)?.length], said).toEqual([0, 9]);
  expect(await github.git("ls-tree", "--name-only", ACTION_BRANCH, "action.yml", "dist/action.cjs")).toBe(
    "action.yml\ndist/action.cjs",
  );
}, 400_000);
