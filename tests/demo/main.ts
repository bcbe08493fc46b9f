// Takes one issue to a merged pull request, through the bundled Action, on a local stand-in for GitHub.
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildPoints, buildTier, FEATURE, finds, once, passes, ROUNDING, type Script } from "../support/script.ts";
import { config, LOYALTY_ISSUE } from "../support/shop.ts";
import { openWorld, type World } from "../support/world.ts";
import { conversationPage, conversationText } from "./page.ts";

const { values: options } = parseArgs({
  options: { live: { type: "boolean" }, out: { type: "string", default: "demo-output" } },
});
const key = process.env.ANTHROPIC_API_KEY;
if (options.live && !key) {
  console.error("--live uses your own model key. Set ANTHROPIC_API_KEY, or run the demo without --live.");
  process.exit(2);
}

const LIVE_BUDGET_USD = 10;
const MOST_REPLIES = 5;
const REPLIES = [
  "/pdlc approve",
  "/pdlc answer Take the simplest reading: pure functions of a price in cents and of a balance, with no storage.",
];
const note = options.live
  ? `The model is real, on your key, with a budget of $${LIVE_BUDGET_USD}. GitHub is a local stand-in.`
  : "The model was scripted, and GitHub is a local stand-in. The Action, git, the sandbox, the tests and the gate are real.";

// The first Actor rounds the wrong way, which its own tests miss and the SKEPTIC proves.
const script: Script = {
  ...FEATURE,
  actor: once((asked) => (asked.brief.includes("src/points.js") ? buildPoints(asked, ROUNDING) : buildTier(asked))),
  skeptic: (asked) =>
    asked.opening.includes("+  return Math.round")
      ? finds({ ...ROUNDING.finding, test: ROUNDING.proof })(asked)
      : passes(asked),
  fixer: once(ROUNDING.fix),
};

/** Waits for the jobs, and meanwhile says what the status comment says. */
async function watch(world: World) {
  let shown = "";
  const timer = setInterval(() => {
    const phase = world.github.pulls().length > 0 ? world.status().split("\n")[0]?.replace("### ", "") : "";
    if (phase && phase !== shown) console.log(`   ${(shown = phase)}`);
  }, 200);
  await world.settle().finally(() => clearInterval(timer));
}

async function tryToMerge({ maya, pull }: World) {
  const { merged, message } = await maya.merge(pull.number);
  console.log(`→ Maya presses Merge. ${merged ? "Accepted" : "Refused"}: ${message}`);
  return merged;
}

console.log(`${note}\n`);
const world = await openWorld({
  script,
  files: {
    ".pdlc/product-context.md": null,
    ".pdlc/config.yml": config(options.live ? `limits:\n  budgetUsd: ${LIVE_BUDGET_USD}\n` : "", 12),
  },
  ...(options.live && {
    secrets: { ANTHROPIC_API_KEY: key! },
    env: { ANTHROPIC_BASE_URL: process.env.ANTHROPIC_BASE_URL ?? "" },
  }),
});
try {
  const { github, maya } = world;
  console.log(`→ Maya opens the issue "${LOYALTY_ISSUE.title}" with the pdlc label.`);
  await maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] });
  await watch(world);
  const { number } = world.pull;
  // Even out of draft, the required check holds the merge back.
  await maya.markReady(number);
  await tryToMerge(world);

  for (let given = 0; given < MOST_REPLIES; given += 1) {
    const reply = REPLIES.find((text) => world.status().includes(text.split(" ", 2).join(" ")));
    if (!reply) break;
    console.log(`→ Maya reads pdlc's question, and comments: ${reply}`);
    await maya.comment(number, reply);
    await watch(world);
  }
  console.log(`\n${conversationText(github, number)}\n`);
  const page = conversationPage(github, number, note);
  if (!(await tryToMerge(world))) process.exitCode = 1;

  const file = path.resolve(options.out, "pull-request.html");
  await mkdir(options.out, { recursive: true });
  await writeFile(file, page);
  console.log(`\nThe conversation is saved as ${file}\n${note}`);
} finally {
  await world.close();
}
