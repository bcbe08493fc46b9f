// A second opinion on our runner: `act`, which we did not write, runs the shipped workflow's wake and judge jobs.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import type { Permissions } from "../fakes/github/model.ts";
import { BASKET, WORKFLOWS } from "../support/shop.ts";
import { openWorld } from "../support/world.ts";

// In a network namespace of its own, act can reach nothing but the stand-in.
if (!process.argv.includes("--isolated")) {
  const asUser = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1), "--isolated"];
  const inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...again];
  process.exit(spawnSync("unshare", ["--net", ...asUser, ...inside], { stdio: "inherit" }).status ?? 1);
}

const project = path.resolve(import.meta.dirname, "../..");
const folder = await mkdtemp(path.join(tmpdir(), "pdlc-act-"));
const [action, checkout] = [path.join(folder, "action"), path.join(folder, "checkout")];
await cp(process.env.PDLC_DIST ?? path.join(project, "dist"), path.join(action, "dist"), { recursive: true });
for (const file of ["action.yml", "package.json"]) await cp(path.join(project, file), path.join(action, file));
await mkdir(path.join(checkout, ".github/workflows"), { recursive: true });
await writeFile(path.join(checkout, ".github/workflows/pdlc.yml"), WORKFLOWS[".github/workflows/pdlc.yml"]);
execFileSync("git", ["init", "-qb", "main"], { cwd: checkout });

// The stand-in's copy of the workflow only takes dispatches, so that its own runner does none of pdlc's work.
const inert = WORKFLOWS[".github/workflows/pdlc.yml"].replace(
  /\njobs:[\s\S]*/,
  '\njobs:\n  none:\n    runs-on: ubuntu-24.04\n    steps:\n      - run: "true"\n',
);
const world = await openWorld({ files: { ".github/workflows/pdlc.yml": inert } });
const { github, maya } = world;

async function act(event: string, payload: object, permissions: Permissions): Promise<string> {
  const eventFile = path.join(folder, "event.json");
  await writeFile(eventFile, JSON.stringify({ repository: { default_branch: "main" }, ...payload }));
  const variables = { API_URL: github.apiUrl, SERVER_URL: github.url, REPOSITORY: `${github.owner}/${github.repo}` };
  const args = [
    `${event} -e ${eventFile} -P ubuntu-24.04=-self-hosted --action-offline-mode --no-cache-server`,
    "--artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 --container-daemon-socket -",
    `--local-repository your-org/pdlc@v0=${action} -s GITHUB_TOKEN=${github.jobToken(permissions)}`,
    ...Object.entries(variables).map(([name, value]) => `--env GITHUB_${name}=${value}`),
  ].flatMap((part) => part.split(" "));
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    DOCKER_HOST: `unix://${folder}/none.sock`,
    ACT_DISABLE_VERSION_CHECK: "1",
  };
  return (await promisify(execFile)("act", args, { cwd: checkout, env })).stdout;
}

try {
  const issue = await maya.openIssue({ title: "Loyalty points", labels: ["pdlc"] });
  const labelled = {
    action: "labeled",
    label: { name: "pdlc" },
    sender: { login: "maya" },
    issue: { number: issue, labels: [{ name: "pdlc" }] },
  };
  assert.match(await act("issues", labelled, { actions: "write", issues: "write" }), /Started work on 1/);
  const dispatches = github.requests.filter(({ route }) => route === "actions.createWorkflowDispatch");
  assert.deepEqual(
    dispatches.map(({ body }) => body.inputs),
    [{ job: "work", target: "1" }],
  );

  const head = await maya.commit("tidy", {
    "src/basket.js": BASKET.replace("line.cents * line.count", "line.count * line.cents"),
  });
  await maya.openPull({ head: "tidy", title: "Tidy" });
  // act gives every job of a run the same token, so this one also serves the publish job that follows.
  const log = await act(
    "workflow_dispatch",
    { inputs: { job: "judge", target: head } },
    { contents: "write", "pull-requests": "write", statuses: "write" },
  );
  assert.match(log, /Pull request 2: 2 tests passed/);
  assert.equal(github.status(head, "pdlc/gate")?.state, "success");
  assert.deepEqual(github.refusals, []);
  console.log("act ran a wake-up, and a judge job with its publish job.");
} finally {
  await world.close();
  await rm(folder, { recursive: true, force: true });
}
