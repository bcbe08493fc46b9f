import { expect, onTestFinished, test } from "vitest";
import { unconfined } from "../../src/sandbox/unconfined.ts";
import { PASSAGE, placeWith, SYSTEM_PATH } from "./support.ts";

function sh(script, env = {}, options = {}) {
  return unconfined(PASSAGE, { PATH: SYSTEM_PATH, ...env }).run({
    argv: ["sh", "-c", script],
    place: placeWith(),
    ...options,
  });
}

test("commands get the person's environment, less the model's and GitHub's secrets", async () => {
  const names = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "INPUT_KEY",
    "GIT_DIR",
  ];
  const { output } = await sh("env", {
    DATABASE_URL: "db",
    ...Object.fromEntries(names.map((name) => [name, "dummy"])),
  });
  expect(output).toContain("DATABASE_URL=db");
  expect(output).not.toContain("dummy");
});

test("a detached grandchild that holds the output open does not hold the command up", async () => {
  const { exitCode, timedOut, output } = await sh("setsid sleep 120 & echo $!");
  onTestFinished(() => void process.kill(Number(output)));
  expect([exitCode, timedOut]).toEqual([0, false]);
  expect(process.kill(Number(output), 0)).toBe(true);
});

test("a command that hangs is killed", async () => {
  expect(await sh("sleep 120 & sleep 120", {}, { timeoutMs: 100 })).toMatchObject({ exitCode: null, timedOut: true });
});
