import { expect, test } from "vitest";
import { call, finish, say, withUsage } from "../fakes/claude/index.ts";
import {
  ANALYSIS,
  buildPoints,
  buildTier,
  DESIGN,
  done,
  FEATURE,
  finds,
  inOrder,
  once,
  passes,
  POINTS_FLOWS,
  TIER_FLOW,
  task,
  taskIdsOf,
  turns,
  write,
} from "../support/script.ts";
import {
  config,
  LOYALTY_ISSUE,
  POINTS,
  POINTS_TESTS,
  productContext,
  TIER,
  TIER_TEST,
  testFile,
} from "../support/shop.ts";
import { story } from "./story.ts";

const SPEC = ".pdlc/specs/1-loyalty-points";
const DECISIONS = ".pdlc/decisions/1-loyalty-points.md";
const GIF = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");

test("a maintainer steers a spec through an unclear request, both pauses, a decision and SCOPE", async () => {
  const questions = ["Which error does a negative price give?", "Do points expire?"];
  const rulings = [
    { question: questions[0], ruling: "A RangeError.", forPerson: false },
    { question: questions[1], ruling: "They never expire.", forPerson: true },
  ];
  const world = await story({
    files: {
      ".pdlc/config.yml": config(
        "lifecycle: { pauseAfterRequirements: true, pauseAfterPlanning: true, qa: false, drift: false, holdouts: false, panel: false }",
      ),
      ".pdlc/product-context.md": null,
      ".claude/product-context.md": productContext(2, new Date(Date.now() - 20 * 864e5).toISOString().slice(0, 10)),
      ".pdlc/validation-criteria.md": "- Money is never a float.\n",
    },
    script: {
      ...FEATURE,
      triage: inOrder(
        once([finish({ path: "full", reason: "New.", question: "Points by euro or by item?" })]),
        FEATURE.triage!,
      ),
      analyst: once([finish({ ...ANALYSIS, questions })]),
      architect: turns(
        [
          finish({
            ...DESIGN,
            sketch: "boxes",
            tasks: [task("Earn points", "points", ["1.1", "1.2"], { files: "abcdefghi".split("") })],
          }),
        ],
        [finish({ ...DESIGN, rulings, tasks: DESIGN.tasks.map((one, index) => ({ ...one, after: [2 - index] })) })],
        [finish({ ...DESIGN, rulings })],
      ),
      product: once([finish({ verdict: "SCOPE", reason: "Membership is a later layer.", cut: [2] })]),
    },
  });
  const { github } = world;
  const images = `![](${github.attach(GIF, "image/png")})\n![](${github.url}/user-attachments/assets/gone)`;
  await world.start({ ...LOYALTY_ISSUE, body: `${LOYALTY_ISSUE.body}\n${images}` });

  expect(world.lastSaid()).toMatch(/A question about the request.*by euro or by item\?.*`\/pdlc answer <text>`/s);
  expect(world.status()).toContain("Screenshot 2 was left out: it could not be fetched (404).");
  expect(world.status()).toContain("last reviewed 20 days ago, which is stale for its tier");

  await world.comment("/pdlc answer By euro.");
  expect(world.asked("analyst")[0]?.brief).toContain("By euro.");
  expect(world.asked("analyst")[0]?.images).toEqual([{ mediaType: "image/gif", image: GIF }]);
  expect(world.lastSaid()).toContain("Paused after the requirements");
  expect(world.asked("architect")).toHaveLength(0);

  await world.comment("/pdlc approve");
  const sentBack = world.sentBack("architect");
  expect(sentBack[0]).toMatch(
    /Criterion 2.1 has no task.*more than 8 files.*must be Mermaid.*2 open questions needs one ruling/s,
  );
  expect(sentBack[1]).toContain("in a cycle");
  expect(world.asked("product")[0]?.brief).toContain("tier 2");
  expect(world.said().join("\n")).toMatch(/says SCOPE,\*\* and cuts .*Membership.*later layer/s);
  expect(world.lastSaid()).toMatch(/A product decision is needed.*Do points expire\?.*They never expire/s);
  expect(world.lastSaid()).not.toContain("RangeError");

  await world.comment("/pdlc approve");
  expect(world.lastSaid()).toMatch(
    /Paused after planning.*1 batch.*of \$20.00 · estimate for the rest: \$\d.\d\d to \$/s,
  );
  expect(world.asked("actor")).toHaveLength(0);

  await world.comment("/pdlc approve");
  expect(world.gate()).toMatchObject({ state: "success", description: "2 criteria met, 4 tests passed" });
  expect(await world.file(`${SPEC}/tasks.md`)).not.toContain("Name the tier");
  expect(world.description()).toMatch(/Cut from the scope.*Membership/s);
  expect(world.asked("actor").map(({ opening }) => opening.includes("A RangeError."))).toEqual([true]);
  for (const role of ["product", "specSkeptic", "advocate", "skeptic"] as const)
    expect(world.asked(role)[0]?.opening).toContain("Money is never a float.");
  expect(await world.file(DECISIONS)).toMatch(/Open question.*A RangeError.*Product Skeptic: SCOPE/s);
  const retro = await world.file(`${SPEC}/retro.md`);
  expect(retro).toContain("due for a review");

  // Each switch is off, and the gate has judged all the same.
  expect(retro).not.toContain("| QA |");
  expect(world.asked("security")).toHaveLength(0);
  expect(world.asked("skeptic").at(-1)?.brief).not.toMatch(/199 cents|drift/);
});

test("KILL is overridden on the record, and a revision redoes only the work that it affects", async () => {
  const flaw = {
    file: `${SPEC}/design.md`,
    start: 5,
    end: 5,
    quote: "Two pure functions",
    severity: "blocking",
    title: "No module is named",
    why: "Two builders would guess.",
    input: "Any import.",
  };
  const world = await story({
    script: {
      ...FEATURE,
      specAdvocate: inOrder(finds(flaw), passes),
      specSkeptic: inOrder(finds({ ...flaw, title: "The names are open" }), passes),
      product: once([finish({ verdict: "KILL", reason: "The shop has bought a till system.", cut: [] })]),
      actor: once((asked) =>
        asked.brief.includes("src/points.js")
          ? buildPoints(asked)
          : [done("Nothing.", { blocked: "Is 100 really enough?" })],
      ),
    },
  });
  await world.start();
  expect(world.lastSaid()).toMatch(/says KILL.*till system.*`\/pdlc approve` builds it anyway/s);
  expect(world.asked("actor")).toHaveLength(0);

  await world.comment("/pdlc approve");
  expect(world.asked("architect")[1]?.brief).toContain("No module is named");
  expect(world.lastSaid()).toMatch(/An Actor is blocked.*Name the tier.*Is 100 really enough\?/s);
  expect(world.status()).toMatch(/```mermaid.*Earn points<br\/>done.*Name the tier<br\/>blocked/s);

  const [earning, membership] = ANALYSIS.requirements;
  const gold = "When a balance is 500 points or more, the shop shall call the member gold, and otherwise green.";
  const requirements = [
    { ...earning, number: 1 },
    { ...membership, number: 2, criteria: [gold] },
  ];
  Object.assign(world.script, {
    analyst: once([finish({ ...ANALYSIS, requirements })]),
    architect: once([finish({ ...DESIGN, tasks: [task("Name the tier", "tier", ["2.2"])] })]),
    actor: once((asked) => [
      write("test/tier.test.js", testFile("tier", "tier", TIER_TEST.replace("(99)", "(499)").replaceAll("100", "500"))),
      write("src/tier.js", TIER.replace("100", "500")),
      done("Gold from 500.", {
        tasks: taskIdsOf(asked),
        flows: [{ id: "gold", covers: ["2.2"], tests: ["turns gold at 500 points"] }],
      }),
    ]),
  });
  await world.comment("/pdlc revise Gold starts at 500 points.");

  expect(world.said().join("\n")).toMatch(/The spec is revised.*Retired \*\*2.1\*\*.*New \*\*2.2\*\*: .*500 points/s);
  expect(world.asked("actor").filter(({ brief }) => brief.includes("Earn points"))).toHaveLength(1);
  expect(await world.file(`${SPEC}/tasks.md`)).toMatch(/\[x\] 1\. .*Earn points.*\[x\] 3\. .*Name the tier/s);
  expect(world.status()).toMatch(/✅ \*\*1.1.*✅ \*\*2.2/s);
  expect(world.gate()?.state).toBe("success");
  expect(world.description()).toContain("Product Skeptic: KILL, overridden by maya.");
  expect(await world.file(DECISIONS)).toMatch(/KILL overridden.*maya said to go on.*Revision.*500 points/s);
});

test("a request that is partly ruled out is cut before the design, and the Architect sees the Analyst's files", async () => {
  const world = await story({
    files: {
      ".pdlc/config.yml": config("lifecycle: { pauseAfterRequirements: true }"),
      "docs/prices.md": "In cents.\n",
    },
    script: {
      ...FEATURE,
      triage: once([finish({ path: "full", reason: "Membership is for later.", ruledOut: true })]),
      analyst: once([finish({ ...ANALYSIS, files: ["docs/prices.md", "../missing.js"] })]),
      product: once([finish({ verdict: "SCOPE", reason: "Membership is a later layer.", cut: [2] })]),
      architect: once([finish({ ...DESIGN, tasks: DESIGN.tasks.slice(0, 1) })]),
    },
  });
  await world.start();
  expect(world.said().join("\n")).toMatch(/says SCOPE,\*\* and cuts .*Membership/);
  expect(await world.file(`${SPEC}/tasks.md`)).toBeUndefined();

  await world.comment("/pdlc approve");
  const [architect] = world.asked("architect");
  expect(architect?.brief).toContain("The criteria are 1.1, 1.2.");
  expect(architect?.opening).toContain("In cents.");
  expect(`${architect?.system}${architect?.brief}`).not.toContain("no test command");
  expect(world.asked("product")).toHaveLength(1);
  expect(world.gate()).toMatchObject({ state: "success", description: "2 criteria met, 4 tests passed" });
});

const KIRO = ".kiro/specs/loyalty";
const REQUIREMENTS = ANALYSIS.requirements
  .map(
    ({ title, criteria }, index) =>
      `### Requirement ${index + 1}: ${title}\n\n#### Acceptance Criteria\n\n${criteria.map((text, place) => `${place + 1}. ${text}`).join("\n")}\n`,
  )
  .join("\n");

test("a Kiro spec is picked up where it stands, and a full conversation goes on from its summary", async () => {
  const tasks =
    "# Plan\r\n\r\n- [x] 1. Earn points in `src/points.js`\r\n  - _Requirements: 1.1, 1.2_\r\n- [ ] 2. Name the tier in `src/tier.js`\r\n  - _Requirements: 2.1_\r\n";
  const world = await story({
    files: {
      [`${KIRO}/requirements.md`]: REQUIREMENTS,
      [`${KIRO}/tasks.md`]: tasks,
      "src/points.js": POINTS,
      "test/points.test.js": testFile("points", "points", ...POINTS_TESTS),
    },
    script: {
      advocate: passes,
      skeptic: passes,
      retro: FEATURE.retro,
      actor: (asked) => {
        if (asked.opening.includes("Your notes:\nThe tier is next.")) {
          // The spec that an Actor is judged by is not its own to change, wherever that stands.
          const tamper = `for name in requirements spec; do echo Easier. >> ${KIRO}/$name.md; done; true`;
          return [call("run", { command: tamper }), ...buildTier(asked)];
        }
        const nearlyFull = withUsage([call("read", { path: "README.md" })], { cache_read_input_tokens: 900_000 });
        return asked.turn === 0 ? nearlyFull : [say("The tier is next.")];
      },
      gateFixer: once([
        done("Named the tests that were there.", { flows: POINTS_FLOWS.map((flow) => ({ ...flow, existing: true })) }),
      ]),
    },
  });
  await world.start({ title: "Finish loyalty", body: `See \`${KIRO}/tasks.md\`.` });

  expect(world.asked("actor").map(taskIdsOf)).toEqual([["2"], ["2"]]);
  expect(world.sentBack("actor")).toEqual([expect.stringContaining("This conversation is full.")]);
  expect(await world.file(`${KIRO}/tasks.md`)).toBe(tasks.replace("[ ]", "[x]"));
  expect(await world.file(`${KIRO}/requirements.md`)).toBe(REQUIREMENTS);
  expect(await world.file(`${KIRO}/spec.md`)).toBeUndefined();
  expect(await world.file(".pdlc/flows/loyalty.yml")).toContain(TIER_FLOW.tests[0]);
  expect(world.gate()).toMatchObject({ state: "success", description: "3 criteria met, 5 tests passed" });
  expect(world.description()).toContain(KIRO);
});

test("requirements that a person wrote stand as they are, and get a design", async () => {
  const world = await story({
    files: {
      [`${KIRO}/requirements.md`]: REQUIREMENTS,
      ".pdlc/config.yml": config("lifecycle: { pauseAfterPlanning: true }"),
    },
    script: {
      ...FEATURE,
      product: turns(
        [finish({ verdict: "SCOPE", reason: "Too much.", cut: [2] })],
        [finish({ verdict: "APPROVE", reason: "It fits.", cut: [] })],
      ),
    },
  });
  await world.start({ title: "Loyalty", body: `Build ${KIRO}.` });
  expect(world.asked("analyst")).toHaveLength(0);
  expect(world.sentBack("product")).toEqual([expect.stringContaining("A maintainer wrote these requirements")]);
  expect(await world.file(`${KIRO}/requirements.md`)).toBe(REQUIREMENTS);
  expect(await world.file(`${KIRO}/tasks.md`)).toContain("Name the tier");
  expect(world.lastSaid()).toContain("The plan is ready: 2 batches.");
});
