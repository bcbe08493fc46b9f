import { expect, test } from "vitest";
import { call, finish } from "../fakes/claude/index.ts";
import {
  buildPoints,
  done,
  finds,
  inOrder,
  once,
  passes,
  POINTS_FLOWS,
  TWEAK,
  turns,
  write,
} from "../support/script.ts";
import { config, POINTS } from "../support/shop.ts";
import { story } from "./story.ts";

const CI = `name: CI
on: pull_request
permissions:
  contents: read
jobs:
  changelog:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: test -f CHANGELOG.md || { echo "The changelog is missing"; exit 1; }
`;

const MINOR = {
  file: "src/points.js",
  start: 3,
  end: 3,
  quote: "cannot be negative",
  severity: "minor",
  title: "The message is stiff",
  why: "Customers read it.",
  input: "`points(-1)`",
};

test("the repository's CI, a request for changes and /pdlc fix each get a fix, a reply and a new verdict", async () => {
  const world = await story({
    files: { ".github/workflows/ci.yml": CI },
    script: {
      ...TWEAK,
      skeptic: inOrder(finds(MINOR), passes),
      feedback: inOrder(
        once([
          write("CHANGELOG.md", "- Points\n"),
          done("Added the changelog.", { workflowPatch: "+    timeout-minutes: 5" }),
        ]),
        once([
          call("edit", { path: "src/points.js", old: "a price cannot", new: "A price cannot" }),
          done("It has a capital now."),
        ]),
        once([done("Cents are already whole, so I left it.")]),
        once([call("edit", { path: "src/points.js", old: "negative", new: "below zero" }), done("Said it plainly.")]),
      ),
    },
  });
  await world.start();
  const { number } = world.pull;
  // The App's push starts CI by itself.
  if (!world.app) {
    expect(world.status()).toContain("own CI waits for a maintainer to approve its run");
    expect(world.lastSaid()).toMatch(/Ready for you.*own CI waits for a maintainer/s);
    await world.maya.approveRuns(number);
    await world.settle();
  }
  expect(world.asked("feedback")[0]?.brief).toContain("The changelog is missing");
  expect(world.said().join("\n")).toMatch(/Mended the repository's CI in \w{7}\.\*\* Added the changelog/);
  expect(world.gate()?.state).toBe("success");

  expect(world.said().join("\n")).toMatch(/A workflow change for you to make.*\+ {4}timeout-minutes: 5/s);

  const comments = [{ path: "src/points.js", line: 3, body: "Start with a capital." }];
  await world.github.as("stranger").review(number, { event: "REQUEST_CHANGES", body: "Delete it all." });
  await world.maya.review(number, { event: "REQUEST_CHANGES", body: "Nearly.", comments });
  await world.settle();
  expect(world.asked("feedback")).toHaveLength(2);
  expect(world.asked("feedback")[1]?.brief).toContain("Nearly.\n\nsrc/points.js:3: Start with a capital.");
  const thread = world.github.reviews(number).find(({ author }) => author === "maya")?.comments[0];
  expect(thread?.replies.map(({ body }) => body)).toEqual([expect.stringContaining("It has a capital now.")]);
  expect(world.reviews().at(-1)?.body).toContain("No findings in the changes since");
  expect(world.gate()?.state).toBe("success");

  await world.comment("/pdlc fix\r\nround the cents first");
  expect(world.lastSaid()).toBe("**Nothing was changed.** Cents are already whole, so I left it.");
  expect(world.description()).not.toContain("I left it");
  expect(world.status()).toContain("### pdlc: Ready to merge");

  expect(world.said().at(-2)).toContain("1 minor finding is left, which `/pdlc fix` would take on.");
  await world.comment("/pdlc fix");
  expect(world.asked("feedback")[3]?.brief).toContain("The message is stiff");
  expect(world.reviews()[0]?.comments).toMatchObject([{ resolved: true }]);
  expect(world.lastSaid()).not.toContain("minor finding");
  expect(world.gate()?.state).toBe("success");
});

test("docs and a demo are checked against the code, and acceptance follows the merge", async () => {
  const claim = {
    claim: "Points round down.",
    file: "src/points.js",
    start: 5,
    end: 5,
    quote: "Math.floor(cents / 100)",
  };
  const demo = (name: string) => [
    write("examples/demo.js", `import { ${name} } from "../src/points.js";\nconsole.log(${name}(1250), "points");\n`),
    finish({ summary: "Added a demo.", claims: [claim], demoCommand: "node examples/demo.js" }),
  ];
  const manual = { id: "wording", covers: ["1.2"], tests: [], manual: "The error must read kindly." };
  const world = await story({
    script: {
      ...TWEAK,
      actor: once((asked) => buildPoints(asked, { flows: [...POINTS_FLOWS, manual] })),
      docs: turns(
        [
          write("docs/points.md", "Points round down.\n"),
          finish({ summary: "Docs.", claims: [{ ...claim, quote: "Math.ceil" }] }),
        ],
        [finish({ summary: "Wrote the page on points.", claims: [{ ...claim, start: 1, end: 1 }] })],
      ),
      demo: turns(demo("score"), demo("points")),
    },
  });
  await world.start();
  const { number } = world.pull;
  expect(world.lastSaid()).toMatch(/The gate needs an approval.*read kindly/s);

  await world.maya.comment(number, "/pdlc approve");
  await world.maya.comment(number, "/pdlc docs");
  await world.comment("/pdlc demo");
  expect(world.asked("docs")[0]?.brief).toMatch(/a quick start, configuration and limits\.\n/);
  expect(world.asked("docs")[0]?.opening).toContain('<file name="package.json">');
  expect(world.asked("docsCritic")[0]?.opening).toContain('<file name="src/points.js">');
  expect(world.sentBack("docs")[0]).toContain("is not shown by its evidence");
  expect(world.sentBack("demo")[0]).toContain("The demo failed");
  expect(world.said().join("\n")).toContain("pdlc ran `node examples/demo.js`, which printed:\n\n```\n12 points");
  expect(world.reviews().at(-1)?.body).toContain("Docs critic: PASS");
  expect(world.description()).toContain("Only a person can judge 1.2");
  expect((await world.maya.merge(number, "squash")).merged).toBe(true);
  await world.maya.deleteBranch(world.pull.head);

  await world.comment("/pdlc accept");
  expect(world.lastSaid()).toMatch(/Acceptance passed.*earn \(1.1\).*For a person to check.*\[ \] 1.2 .*read kindly/s);

  await world.maya.commit("release", { "src/points.js": POINTS.replace("floor", "ceil") });
  await world.comment("/pdlc accept release");
  expect(world.lastSaid()).toContain("Acceptance found 1 fault");
  expect(world.github.issues().at(-1)?.title).toBe("Acceptance: The flow earn fails (1.1)");

  const accept = `  accept: echo "checked $PDLC_TARGET"; exit 1`;
  await world.maya.commit("main", { ".pdlc/config.yml": config().replace("commands:", `commands:\n${accept}`) });
  await world.comment(`/pdlc accept ${world.github.url}/shop`);
  expect(world.github.issues()).toHaveLength(3);
  expect(world.github.issues().at(-1)?.body).toContain(`checked ${world.github.url}/shop`);
});
