import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { addressOf } from "../../src/setup/account.ts";
import { WORKFLOW } from "../../src/setup/workflows.ts";
import { startClaude } from "../fakes/claude/index.ts";
import { startGitHub } from "../fakes/github/index.ts";
import { checkout, scratchFolder, writeFiles } from "../support/repository.ts";
import { config, WORKFLOWS } from "../support/shop.ts";
import { NEWCOMER, pdlc, textOf } from "./support.ts";

const KEY = "sk-ant-dummy-0123456789";
const FILES = { ...NEWCOMER, ".pdlc/config.yml": config() };
const outcomes = ({ json }) => json.github.map(({ id, outcome }) => `${id} ${outcome}`);
const findings = ({ json }, ...statuses) =>
  json.checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);

/** A checkout whose origin is the stand-in, and a `gh` that knows only `savedLogin`. */
async function cloned(options = {}, savedLogin = "") {
  const github = await startGitHub({
    users: { maya: "admin", dev: "write" },
    apiPrefix: "/api/v3",
    actionsMayOpenPulls: false,
    ...options,
  });
  onTestFinished(() => github.close());
  const repo = checkout(FILES);
  repo.git("remote", "add", "origin", github.cloneUrl);
  const [bin, { host }] = [scratchFolder(), new URL(github.url)];
  const saved = savedLogin ? `echo ${github.as(savedLogin).token}` : "exit 1";
  writeFiles(bin, {
    gh: `#!/bin/sh\n[ "$*" = "auth token --hostname ${host}" ] || exit 1\n[ -z "$GH_ENTERPRISE_TOKEN" ] || exec echo "$GH_ENTERPRISE_TOKEN"\n${saved}\n`,
  });
  chmodSync(join(bin, "gh"), 0o755);
  const run = (args, env = {}) => pdlc(repo.dir, [...args, "--json"], { PATH: `${bin}:${process.env.PATH}`, ...env });
  return { github, repo, run, as: (login) => ({ GH_HOST: host, GH_ENTERPRISE_TOKEN: github.as(login).token }) };
}

describe("on GitHub", () => {
  it("init makes each setting once, and the required check only after the workflows are merged; doctor follows", async () => {
    const { github, repo, run, as } = await cloned();
    const claude = await startClaude({ apiKey: KEY, answer: () => [] });
    onTestFinished(() => claude.close());
    const env = { ...as("maya"), ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: claude.url };

    expect(outcomes(await run(["init", "--dry-run"], env))).toEqual([
      "label planned",
      "secret planned",
      "pull-requests planned",
      "required-check waiting",
    ]);
    const before = await run(["doctor"], { ...env, ANTHROPIC_API_KEY: "sk-ant-dummy-wrong" });
    expect([before.status, findings(before, "fail")]).toEqual([
      1,
      ["workflows", "models", "actions", "label", "secret", "pull-requests", "required-check"],
    ]);
    expect(before.json.checks.filter(({ status, fix }) => status === "fail" && !fix)).toEqual([]);

    const first = await run(["init", "--yes"], env);
    expect(outcomes(first)).toEqual(["label done", "secret done", "pull-requests done", "required-check waiting"]);
    expect(first.json.next[0]).toContain("is a placeholder");
    expect(github.secrets).toEqual({ ANTHROPIC_API_KEY: KEY });
    expect(github.settings).toMatchObject({ labels: ["pdlc"], actionsMayOpenPulls: true, requiredChecks: [] });
    expect(first.stdout + first.stderr + JSON.stringify(github.requests)).not.toContain(KEY);

    await github.as("maya").commit("main", WORKFLOWS);
    const second = await run(["init", "--yes"], { ...env, ANTHROPIC_API_KEY: "sk-ant-dummy-other" });
    expect(outcomes(second)).toEqual([
      "label already",
      "secret already",
      "pull-requests already",
      "required-check done",
    ]);
    expect([github.settings.requiredChecks, github.secrets.ANTHROPIC_API_KEY]).toEqual([["pdlc/gate"], KEY]);

    expect(findings(await run(["doctor"], env), "fail", "warn")).toEqual(["workflows"]);
    writeFiles(repo.dir, { [WORKFLOW]: textOf(repo.dir, WORKFLOW).replaceAll("your-org/", "acme/") });
    const after = await run(["doctor"], env);
    expect([after.status, findings(after, "fail", "warn", "unknown"), after.json.checks.length]).toEqual([0, [], 13]);
    expect([github.refusals, claude.requests]).toEqual([[], []]);
  });

  it("uses gh's login, goes on past what GitHub refuses, and leaves those steps to a person", async () => {
    const { run } = await cloned(
      { files: WORKFLOWS, rulesets: false, actionsPullsLocked: true, organizationSecrets: ["ANTHROPIC_API_KEY"] },
      "maya",
    );
    const result = await run(["init", "--yes"]);
    expect(outcomes(result)).toEqual(["label done", "secret already", "pull-requests failed", "required-check failed"]);
    expect([result.status, result.stderr, result.json.next.join()]).toEqual([
      1,
      expect.stringContaining("GitHub Pro"),
      expect.stringContaining("An organization must allow it"),
    ]);
  });

  it("sends a host no token that is meant for another", async () => {
    const { github, run } = await cloned();
    const result = await run(["init", "--yes"], {
      GH_TOKEN: "dummy",
      GITHUB_TOKEN: "dummy",
      GH_ENTERPRISE_TOKEN: "dummy",
    });
    expect([result.status, github.requests, result.json.github.every(({ next }) => next)]).toEqual([0, [], true]);
  });

  it("doctor sees classic protection, says what a non-admin cannot check, and finds a report that is not written", async () => {
    const { repo, run, as } = await cloned({
      files: WORKFLOWS,
      protectedChecks: ["pdlc/gate"],
      labels: ["PDLC"],
      secrets: { ANTHROPIC_API_KEY: KEY },
    });
    repo.commit({ ...WORKFLOWS, ".pdlc/config.yml": config().replace("junit: junit.xml", "junit: other.xml") });
    const result = await run(["doctor"], as("dev"));
    expect([findings(result, "fail"), findings(result, "unknown")]).toEqual([
      ["junit"],
      ["models", "actions", "pull-requests"],
    ]);
  });
});

it.each([
  ["git@github.com:acme/shop.git", "https://api.github.com"],
  ["ssh://git@ssh.github.com:443/acme/shop", "https://api.github.com"],
  ["http://me:dummy@GitHub.com/acme/shop.git/", "https://api.github.com"],
  ["https://acme.ghe.com/acme/shop", "https://api.acme.ghe.com"],
  ["git@git.example.test:acme/shop.git", "https://git.example.test/api/v3"],
  ["/acme/shop", undefined],
  ["C:/acme/shop", undefined],
])("finds the API of %s", (remote, apiUrl) => {
  expect(addressOf(remote)).toEqual(apiUrl && expect.objectContaining({ apiUrl, owner: "acme", repo: "shop" }));
});
