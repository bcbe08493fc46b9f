// A scripted model: who is asking, and what each role says unless a story says otherwise.
import { type Asked, call, finish, type Reply } from "../fakes/claude/index.ts";
import { BASKET, BASKET_TESTS, POINTS, POINTS_TESTS, TIER, TIER_TEST, testFile } from "./shop.ts";

export type Line = (asked: Asked) => Reply | Promise<Reply>;
export type Script = Partial<Record<Role, Line>>;
export type Role = (typeof ROLES)[number][0];

const ROLES = [
  ["triage", /^You are pdlc's triage/],
  ["context", /^You draft a repository's product context/],
  ["analyst", /^You are pdlc's Analyst/],
  ["architect", /^You are pdlc's Architect/],
  ["splitter", /^You are pdlc's Splitter/],
  ["product", /^You are pdlc's Product Skeptic/],
  ["director", /^You are pdlc's Director/],
  ["retro", /^You write the reflection/],
  ["specAdvocate", /\nYou are the ADVOCATE, and what you judge is the spec/],
  ["specSkeptic", /\nYou are the SKEPTIC, and what you judge is the spec/],
  ["advocate", /\nYou are the ADVOCATE\./],
  ["skeptic", /\nYou are the SKEPTIC\./],
  ["architecture", /\nYou are the panel's architecture/],
  ["security", /\nYou are the panel's security/],
  ["quality", /\nYou are the panel's code quality/],
  ["docsCritic", /\nYou are the docs critic/],
  ["actor", /\nBuild these tasks/],
  ["tester", /\nYou are the Tester/],
  ["builder", /\nYou are the Builder/],
  ["joiner", /\nTeammates built parts/],
  ["teammate", /^You are the Product teammate/],
  ["fixer", /\nCritics found these faults/],
  ["qaFixer", /\nThe project's own checks fail/],
  ["gateFixer", /\nThe merge gate blocks/],
  ["feedback", /\nA maintainer or the repository's CI asks/],
  ["merger", /\nTwo pieces of work were merged/],
  ["docs", /\nWrite the user documentation/],
  ["demo", /\nMake this change easy to try/],
] as const;

export function roleOf({ system, brief }: Asked): Role {
  const found = ROLES.find(([, pattern]) => pattern.test(`${system}\n${brief}`));
  if (!found) throw new Error(`The script knows no role that begins: ${brief.slice(0, 80)}`);
  return found[0];
}

/** Answers by role. Being sent back is a fault of the story, unless its line takes `results` into account. */
export const play =
  (script: Script): Line =>
  (asked) => {
    const role = roleOf(asked);
    const line = script[role];
    if (!line) throw new Error(`The story has no line for the ${role}: ${asked.brief.slice(0, 1500)}`);
    return line(asked);
  };

/** A line that expects its result to be accepted. */
export const once =
  (line: Reply | Line): Line =>
  (asked) => {
    if (asked.turn > 0)
      throw new Error(`The ${roleOf(asked)} was sent back: ${asked.results.map(({ text }) => text).join("\n")}`);
    return typeof line === "function" ? line(asked) : line;
  };

/** One reply for each turn of a conversation. */
export const turns =
  (...replies: (Reply | Line)[]): Line =>
  (asked) => {
    const reply = replies[asked.turn];
    if (!reply)
      throw new Error(`The ${roleOf(asked)} ran out of lines: ${asked.results.map(({ text }) => text).join("\n")}`);
    return typeof reply === "function" ? reply(asked) : reply;
  };

/** One line for each conversation that a role has, the last of them for all that follow. */
export function inOrder(...lines: Line[]): Line {
  let conversation = -1;
  return (asked) => {
    if (asked.turn === 0) conversation += 1;
    return lines[Math.min(conversation, lines.length - 1)]!(asked);
  };
}

export const write = (path: string, content: string) => call("write", { path, content });

export const done = (summary: string, rest: object = {}) => finish({ summary, tasks: [], flows: [], ...rest });

export const taskIdsOf = ({ brief }: Asked) => [...brief.matchAll(/^Task (\S+):/gm)].map(([, id]) => id!);

/** A critic's result, with a yes to each of its questions. */
export function critique(asked: Asked, rest: object = {}): Reply {
  const questions = asked.brief.split("Questions:\n")[1]?.match(/^\d+\./gm) ?? [];
  const answers = questions.map((_, index) => ({ question: index + 1, yes: true, note: "It does." }));
  return [
    finish({ checked: "Followed each criterion through the code and its tests.", findings: [], answers, ...rest }),
  ];
}

export const passes = once((asked) => critique(asked));

export const finds = (...findings: object[]) => once((asked) => critique(asked, { findings }));

export const ANALYSIS = {
  introduction: "Customers earn loyalty points on what they pay, and reach gold membership at 100 points.",
  requirements: [
    {
      title: "Earning points",
      story: "As a customer, I want points for what I spend, so that coming back pays.",
      criteria: [
        "When a price is paid, the shop shall give one point for each whole euro.",
        "If the price is negative, the shop shall refuse it.",
      ],
    },
    {
      title: "Membership",
      story: "As a regular, I want gold membership, so that my custom is recognised.",
      criteria: ["When a balance is 100 points or more, the shop shall call the member gold, and otherwise green."],
    },
  ],
  constraints: ["Prices are whole cents."],
  outOfScope: ["Spending points"],
  files: ["./src/basket.js"],
  questions: [] as string[],
  holdouts: ["199 cents earn 1 point.", "A balance of 101 is gold.", "10000 cents earn enough for gold."],
};

export const task = (title: string, module: string, criteria: string[], rest: object = {}) => ({
  title,
  details: [`Export it from src/${module}.js.`],
  files: [`src/${module}.js`, `test/${module}.test.js`],
  complexity: "standard",
  criteria,
  after: [],
  ...rest,
});

export const DESIGN = {
  approach: "Two pure functions, in a module each.",
  sketch: "flowchart TD\n  price --> points --> tier",
  stack: "Plain JavaScript modules, tested with node:test.",
  dataModel: "Prices and balances are integers.",
  api: "`points(cents)` gives a number, and `tier(balance)` gives `gold` or `green`.",
  tasks: [task("Earn points", "points", ["1.1", "1.2"]), task("Name the tier", "tier", ["2.1"], { complexity: "low" })],
  rulings: [] as object[],
  tradeOffs: [],
  dependencies: [] as object[],
};

export const POINTS_FLOWS = [
  { id: "earn", covers: ["1.1"], tests: ["earns a point for each whole euro"] },
  { id: "negative-price", covers: ["1.2"], tests: ["refuses a negative price"] },
];
export const TIER_FLOW = { id: "gold", covers: ["2.1"], tests: ["turns gold at 100 points"] };

export const buildPoints = (
  asked: Asked,
  { source = POINTS, tests = POINTS_TESTS, flows = POINTS_FLOWS as object[] } = {},
) => [
  write("test/points.test.js", testFile("points", "points", ...tests)),
  write("src/points.js", source),
  done("Added `points`, which gives one point for each whole euro.", { tasks: taskIdsOf(asked), flows }),
];

export const buildTier = (asked: Asked) => [
  write("test/tier.test.js", testFile("tier", "tier", TIER_TEST)),
  write("src/tier.js", TIER),
  done("Added `tier`, which turns gold at 100 points.", { tasks: taskIdsOf(asked), flows: [TIER_FLOW] }),
];

export const CONTEXT_DRAFT = {
  tier: 0,
  thesis: "Pricing for a small tea shop.",
  audience: "The shop's owner.",
  scope: ["Price a basket"],
  later: ["Stock"],
  success: ["Totals are right to the cent"],
  constraints: ["No dependencies"],
  principles: ["Small pure functions"],
  kill: ["The shop buys a till system"],
  alternatives: ["A spreadsheet"],
  questions: [{ question: "Is this for one shop only?", proposed: "Yes, one shop." }],
};

/** The full path, with clean reviews. */
export const FEATURE: Script = {
  triage: once([finish({ path: "full", reason: "A new capability." })]),
  context: once([finish(CONTEXT_DRAFT)]),
  analyst: once([finish(ANALYSIS)]),
  architect: once([finish(DESIGN)]),
  product: once([finish({ verdict: "APPROVE", reason: "It serves the shop's regulars.", cut: [] })]),
  actor: once((asked) => (asked.brief.includes("src/points.js") ? buildPoints(asked) : buildTier(asked))),
  retro: once([finish({ differed: "The work went as planned.", learnt: [] })]),
  specAdvocate: passes,
  specSkeptic: passes,
  advocate: passes,
  skeptic: passes,
  architecture: passes,
  security: passes,
  quality: passes,
  docsCritic: passes,
};

export const SMALL_SPEC = {
  summary: "Customers earn a loyalty point for each whole euro.",
  criteria: ANALYSIS.requirements[0]!.criteria,
  tasks: [{ ...task("Earn points", "points", []), criteria: [1, 2], after: undefined }],
};

/** The iteration path: one batch and one critic, which is the quickest story that reaches the gate. */
export const TWEAK: Script = {
  ...FEATURE,
  triage: once([finish({ path: "tweak", reason: "One small function.", spec: SMALL_SPEC })]),
};

export const BUG_ISSUE = {
  title: "An empty basket says “0 items”",
  body: "It should say “empty”.",
  labels: ["pdlc", "bug"],
};
const EMPTY_TEST = `test("calls an empty basket empty", () => assert.equal(label(0), "empty"));`;
const MENDED_BASKET = BASKET.replace(
  "  return count ===",
  `  if (count === 0) {\n    return "empty";\n  }\n  return count ===`,
);

export const BUG_FIX: Script = {
  ...FEATURE,
  triage: once([
    finish({
      path: "fix",
      reason: "The label is wrong for an empty basket.",
      spec: {
        summary: "An empty basket is labelled “empty”.",
        criteria: ["When the basket is empty, the shop shall label it “empty”."],
        tasks: [{ ...task("Label an empty basket", "basket", []), criteria: [1], after: undefined }],
      },
    }),
  ]),
  actor: turns(
    [write("test/basket.test.js", testFile("label, total", "basket", ...BASKET_TESTS, EMPTY_TEST))],
    (asked) => [
      write("src/basket.js", MENDED_BASKET),
      done("`label` had no case for zero.", {
        tasks: taskIdsOf(asked),
        flows: [{ id: "empty", covers: ["1.1"], tests: ["calls an empty basket empty"] }],
      }),
    ],
  ),
};

/** Points that round up, under tests too weak to notice. */
export const ROUNDING = {
  source: POINTS.replace("Math.floor", "Math.round"),
  tests: [
    `test("earns a point for each whole euro", () => assert.deepEqual([points(0), points(100), points(1200)], [0, 1, 12]));`,
    POINTS_TESTS[1]!,
  ],
  finding: {
    file: "src/points.js",
    start: 5,
    end: 5,
    quote: "return Math.round(cents / 100);",
    severity: "blocking",
    title: "Half a euro earns a whole point",
    why: "Criterion 1.1 gives points for whole euros only, and this rounds up.",
    input: "`points(150)` gives 2, not 1.",
  },
  proof: {
    file: "test/rounding.test.js",
    content: testFile(
      "points",
      "points",
      `test("gives nothing for part of a euro", () => assert.equal(points(150), 1));`,
    ),
  },
  fix: [
    call("edit", { path: "src/points.js", old: "Math.round", new: "Math.floor" }),
    done("Points are now rounded down."),
  ],
};
