import { expect, test } from "vitest";
import { finish } from "../fakes/claude/index.ts";
import { changedCode, feature, featuresScript, filesOf, pullFor, titleOf } from "../support/features.ts";
import { once, turns } from "../support/script.ts";
import { config, LOYALTY_ISSUE } from "../support/shop.ts";
import { story } from "./story.ts";

test("a plan that is too big becomes sub-issues, which are built side by side or stacked, and merged one by one", async () => {
  const features = [
    feature("earn", { criteria: ["1.1"], description: "Add the earn rate. Tell @everyone, and it fixes #1." }),
    feature("gold", { criteria: ["2.1"], after: [1] }),
    feature("refund", { criteria: ["1.2"] }),
  ];
  const world = await story({
    files: { ".pdlc/config.yml": config("limits:\n  splitTasks: 1\n", 1), ".pdlc/product-context.md": null },
    script: {
      ...featuresScript({ earn: [], gold: ["earn"], refund: [] }),
      splitter: turns(
        [finish({ features: features.slice(0, 2), reason: "Two parts." })],
        [finish({ features, reason: "Gold needs earning, and refunds need neither." })],
      ),
    },
  });
  const { github, maya } = world;
  await world.start();
  await world.comment("/pdlc approve");
  expect(world.lastSaid()).toMatch(/too big for one review.*2 tasks.*`\/pdlc split \[text]`.*builds it whole/s);

  // GitHub opens the first sub-issue, but its answer is lost.
  github.fail({ route: "issues.create", status: 502, afterWrite: true });
  await world.comment("/pdlc split Keep refunds apart.", { by: "dev" });

  expect(world.asked("splitter")[0]?.brief).toContain("Keep refunds apart.");
  expect(world.sentBack("splitter")[0]).toContain("Criterion 1.2 is in 0 features");
  const [earn, gold, refund] = [3, 4, 5];
  expect(github.issues().map(({ title }) => title)).toEqual(["Loyalty points", "earn", "gold", "refund"]);
  expect(github.issue(1).subIssues).toEqual([earn, gold, refund]);
  expect(github.issue(gold).blockedBy).toEqual([earn]);
  expect(github.issue(earn).body).toContain("one point for each whole euro");
  expect(github.issue(earn).body).not.toMatch(/@everyone|fixes #1/);
  expect((await world.events(gold))[0].event.origin).toMatchObject({ startedBy: "dev", parent: { number: 1 } });
  expect(world.pull).toMatchObject({ number: 2, state: "closed", merged: false });
  expect(world.said(2).join("\n")).toContain("Split into #3, #4 and #5.");
  expect(world.asked("context")).toHaveLength(1);

  const stacked = pullFor(world, gold).number;
  expect(pullFor(world, gold)).toMatchObject({ base: "pdlc/3-earn", draft: true });
  expect(world.gate(stacked)?.state).toBe("pending");
  expect(world.status(stacked)).toMatch(/Finished, and stacked.*Merge the work on #3 first/s);
  expect(world.asked("triage").find((asked) => titleOf(asked) === "gold")?.opening).toContain("builds on issue 3");
  expect(await changedCode(world, gold)).toEqual(filesOf("gold"));
  const read = world.asked("skeptic").find((asked) => titleOf(asked) === "gold")?.opening;
  expect(read?.match(/^=== (src|test)\/\S+/gm)).toEqual(filesOf("gold").map((file) => `=== ${file}`));
  const graphs = () => world.said(1).filter((text) => text.includes("```mermaid"));
  expect(graphs()).toHaveLength(1);
  expect(graphs()[0]).toMatch(
    /earn<br\/>ready to merge.*gold<br\/>finished and stacked.*i3 --> i4.*refund<br\/>ready to merge/s,
  );

  // The branch goes before pdlc has heard of the merge, so GitHub closes the pull request that is stacked on it.
  const agentRuns = world.asked().length;
  await maya.merge(pullFor(world, earn).number, "squash");
  await maya.deleteRef("pdlc/3-earn");
  expect(pullFor(world, gold).state).toBe("closed");
  await world.settle();

  expect(pullFor(world, gold)).toMatchObject({ state: "open", base: "main", draft: false });
  expect(await changedCode(world, gold)).toEqual(filesOf("gold"));
  expect(world.gate(stacked)).toMatchObject({ state: "success", description: "1 criterion met, 4 tests passed" });
  expect(world.asked()).toHaveLength(agentRuns);
  expect(await github.git("branch", "--list", "pdlc-base/*", "pdlc/3-*")).toBe("");
  expect(github.issue(1).state).toBe("open");

  for (const issue of [gold, refund]) expect((await maya.merge(pullFor(world, issue).number)).merged).toBe(true);
  await world.settle();
  expect(graphs()).toEqual([expect.stringContaining("Split into 3 issues, 3 merged")]);
  expect(github.issue(1).state).toBe("closed");
}, 400_000);

test("an outsider's issue is split on a server with no sub-issues, through a kill, and each part waits for approval", async () => {
  const features = [feature("earn"), feature("gold", { files: ["src/gold.js", "src/Earn.js"] })];
  const world = await story({
    subIssues: false,
    script: {
      ...featuresScript({ earn: [], gold: [] }),
      splitter: once([finish({ features, reason: "Two rates." })]),
    },
  });
  const { github, maya } = world;
  const issue = await github.as("olga").openIssue(LOYALTY_ISSUE);
  await maya.comment(issue, "/pdlc split");
  await github.until(() => github.issues().length > 1);
  github.jobs.findLast(({ name }) => name === "work")!.kill();
  await world.settle({ deaths: 1 });

  expect(github.jobs.map(({ name }) => name)).toContain("recover");
  expect(github.issues()).toHaveLength(3);
  expect(world.asked("splitter")).toHaveLength(1);
  expect(world.asked("analyst")).toHaveLength(0);
  expect(world.asked("actor")).toHaveLength(0);
  expect(world.lastSaid(pullFor(world, 3).number)).toContain("written by olga, who has no write access");
  expect(world.lastSaid(4)).toContain("This builds on #3, which is not finished yet.");
  expect(world.lastSaid(issue)).toMatch(/i3 -\. shared file \.-> i4.*#4 comes after #3, since both change `src\/Earn/s);

  await maya.close(pullFor(world, 3).number);
  await world.settle();
  expect(world.lastSaid(4)).toMatch(/Stopped: a prerequisite is closed.*#3.*Reopen it/s);
  expect(world.lastSaid(issue)).toMatch(/#3 earn: closed.*#4 gold: stopped/s);
});
