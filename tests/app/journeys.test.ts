// What only the App does.
import { expect, test } from "vitest";
import { call } from "../fakes/claude/index.ts";
import { story } from "../journeys/story.ts";
import { buildPoints, done, finds, inOrder, once, passes, TWEAK, write } from "../support/script.ts";
import { BASKET, config } from "../support/shop.ts";

const CHECK = "pdlc/gate";
const workflow = (name: string, on: string, job: string) =>
  `name: ${name}\non: ${on}\njobs:\n  only:\n    name: ${job}\n    runs-on: ubuntu-24.04\n    steps: [{ run: "true" }]\n`;
const MINOR = {
  file: "src/points.js",
  start: 3,
  end: 3,
  quote: 'throw new RangeError("a price cannot be negative");',
  severity: "minor",
  title: "The message has no capital",
  why: "The shop's other messages have one.",
  input: "`points(-1)`",
};

test("signed work outlasts its tokens, starts CI only once reviewed, and is mended at the press of a button", async () => {
  const world = await story({
    mode: "app",
    requiredSignatures: "ruleset",
    files: {
      ".github/workflows/ci.yml": workflow("CI", "{ pull_request: { types: [opened, synchronize, edited] } }", "build"),
      "bin/count": "#!/bin/sh\necho 1\n",
    },
    script: {
      ...TWEAK,
      actor: once((asked) => [
        write("bin/count", "#!/bin/sh\necho 2\n"),
        write("bin/table", "\0\u0001"),
        ...buildPoints(asked),
      ]),
      skeptic: inOrder(finds(MINOR), passes),
      feedback: once([call("edit", { path: "src/points.js", old: "a price", new: "A price" }), done("Capitalised.")]),
    },
  });
  const { github, maya } = world;
  Object.assign(world.app!.registration, { tokenSeconds: 3, leewaySeconds: 60 });
  await world.start();

  const { headSha, commits, author, number } = world.pull;
  expect(author).toBe("pdlc[bot]");
  expect(commits.filter(({ sha }) => !github.isVerified(sha))).toEqual([]);
  expect(await github.git("ls-tree", headSha, "bin/count")).toMatch(/^100755/);
  expect(world.description()).toMatch(/What is unproven\W+No critic could read \S*bin\/table/);
  expect(await world.file("bin/count")).toContain("echo 2");

  // CI ran on the first commit, which holds nothing of a model's, and on the reviewed one. The rest wait for approval.
  const ran = github.runs.filter(({ workflow, conclusion }) => workflow.name === "CI" && conclusion === "success");
  expect(ran.map((run) => run.headSha)).toEqual([commits[0]?.sha, headSha]);
  const appsPushes = github.pushes.filter(({ actor }) => actor === "pdlc[bot]");
  expect(appsPushes.map(({ updates }) => updates.some(({ after }) => after === headSha))).toEqual([true]);
  expect(world.status()).not.toMatch(/own CI|No CI/);

  expect(github.statuses(headSha)).toEqual([]);
  expect(github.check(headSha, CHECK)).toMatchObject({
    conclusion: "success",
    summary: expect.stringMatching(/The gate is green.*\| Criterion/s),
    annotations: [
      { path: "src/points.js", start_line: 3, annotation_level: "notice", title: `F1, SKEPTIC: ${MINOR.title}` },
    ],
  });

  await github.as("stranger").press(headSha, CHECK, "Fix minor findings");
  await world.settle();
  expect(world.asked("feedback")).toEqual([]);
  await maya.press(headSha, CHECK, "Fix minor findings");
  await maya.press(headSha, CHECK, "Fix minor findings");
  await world.settle();
  expect(world.asked("feedback").map(({ brief }) => brief.includes(MINOR.title))).toEqual([true]);
  expect(world.gatesOn(headSha).at(-1)?.state).toBe("pending");
  expect(world.gate()?.state).toBe("success");
  expect(github.check(world.pull.headSha, CHECK)?.annotations).toEqual([]);

  const tokens = github.requests.filter(
    (request) => request.actor === "pdlc[bot]" && world.jobOf(request)?.name === "work",
  );
  expect(new Set(tokens.map(({ authorization }) => authorization)).size).toBeGreaterThan(
    github.jobs.filter(({ name, status }) => name === "work" && status === "completed").length,
  );
  for (const { log } of github.jobs) expect(log).not.toContain("ghs_");
  expect(github.jobs.map(({ name }) => name)).not.toContain("wake");
  expect((await maya.merge(number)).merged).toBe(true);
});

test("only the App turns the pinned check green, with every annotation once, and Approve, Review and Re-run work", async () => {
  const world = await story({ mode: "app" });
  const { github, maya } = world;
  const mallory = github.as("mallory");
  const unused = Array.from({ length: 60 }, (_, index) => `export function f${index}() {\n  return ${index};\n}\n`);
  const head = await mallory.commit(
    "more",
    {
      "src/basket.js": BASKET + unused.join(""),
      ".pdlc/config.yml": config("", 1),
      ".github/workflows/green.yml": workflow("Green", "pull_request", CHECK),
    },
    { fork: true },
  );
  // The verdict is written, and its answer lost.
  github.fail({ route: "checks.update", status: 502, afterWrite: true });
  const pull = await mallory.openPull({ head: "more", title: "More", fork: true });
  await world.settle();
  await github.as("dev").setStatus(head, { context: CHECK, state: "success" });

  expect(github.jobs.find(({ name }) => name === CHECK)?.conclusion).toBe("success");
  expect((await maya.merge(pull)).message).toBe(`Required status check "${CHECK}" is failing.`);
  const { annotations = [], actions } = github.check(head, CHECK)!;
  expect(annotations.length).toBeGreaterThan(50);
  expect(new Set(annotations.map((one) => JSON.stringify(one))).size).toBe(annotations.length);
  expect(annotations.at(-1)).toMatchObject({ path: "src/basket.js", title: "Not covered" });
  expect(actions?.map(({ label }) => label)).toEqual(["Approve", "Review"]);

  const next = await mallory.commit("more", { ".github/workflows/green.yml": null }, { fork: true });
  await world.settle();
  await maya.press(head, CHECK, "Approve");
  await world.settle();
  expect(world.lastSaid(pull)).toContain("no longer the head");
  expect(world.gate(pull)?.state).toBe("failure");

  await maya.press(next, CHECK, "Approve");
  await world.settle();
  expect(world.lastSaid(pull)).toContain("`maya` gave `/pdlc approve` with a button");
  expect(world.gate(pull)?.state).toBe("success");

  Object.assign(world.script, { advocate: passes, skeptic: passes });
  await maya.press(next, CHECK, "Review");
  await world.settle();
  expect(world.reviews(pull)).toMatchObject([{ body: expect.stringContaining("No findings") }]);

  const before = world.gatesOn(next).length;
  await maya.rerun(next, CHECK);
  await world.settle();
  expect(world.gatesOn(next).slice(before)).toMatchObject([{ state: "success" }]);
  expect((await maya.merge(pull)).merged).toBe(true);
});

test("a job that the server refuses says so, and commits that GitHub will not sign are never pushed unsigned", async () => {
  const world = await story({ mode: "app", script: TWEAK, requiredSignatures: "classic", signsCommits: false });
  const { github, maya } = world;
  const issue = await world.start();
  expect(world.lastSaid(issue)).toMatch(/demands signed commits.*web commit signing/s);
  expect(await github.git("branch", "--format=%(refname:short)")).toBe("main");

  world.app!.registration.installation = undefined;
  await maya.dispatch("pdlc.yml", { job: "work", target: String(issue) });
  await world.settle({ deaths: 4 });
  expect(world.said(issue).filter((text) => /server refused this job.*not installed/s.test(text))).toHaveLength(1);
});
