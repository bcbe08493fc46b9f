import workflow from "../../src/setup/templates/pdlc.yml?raw";
import signal from "../../src/setup/templates/pdlc-signal.yml?raw";
import { batch } from "../support/log.ts";
import type { Dice } from "./dice.ts";

export type Story = ReturnType<typeof storyOf>;

/** What is asked of pdlc, how the repository is configured, and how well the work goes. */
export function storyOf(dice: Dice) {
  const path = dice.pick(["full", "full", "fix", "tweak"] as const);
  const ids = Array.from({ length: path === "full" ? dice.between(1, 5) : 1 }, (_, index) => `b${index + 1}`);
  const batches = ids.map((id, index) =>
    batch(id, {
      after: ids.slice(0, index).filter(() => dice.chance(0.2)),
      files: [`src/${id}.js`, ...(dice.chance(0.2) ? ["src/shared.js"] : [])],
    }),
  );
  return {
    /** A labelled issue, or a pull request of a person's own. */
    subject: dice.pick(["issue", "issue", "issue", "issue", "issue", "pull"] as const),
    path,
    batches,
    traits: { testsMatterMost: dice.chance(0.15), mayHaveGaps: dice.chance(0.15) },
    hasContext: dice.chance(0.85),
    limits: {
      budgetUsd: dice.pick([1.5, 3, 6, 20, 20]),
      width: dice.pick([1, 1, 2, 4]),
      jobs: dice.pick([1, 2, 3]),
      jobMinutes: dice.pick([1, 300, 300, 300]),
    },
    lifecycle: { pauseAfterPlanning: dice.chance(0.1), qa: dice.chance(0.8) },
    /** The odds that a message takes seconds. */
    slowness: dice.pick([0.01, 0.04, 0.15]),
    /** The odds that a piece of work goes wrong in each of the ways that it can. */
    mishap: dice.pick([0, 0.1, 0.25]),
  };
}

export function filesOf({ limits, lifecycle, hasContext }: Story): Record<string, string> {
  return {
    ".github/workflows/pdlc.yml": workflow,
    ".github/workflows/pdlc-signal.yml": signal,
    ".pdlc/config.yml": JSON.stringify({ commands: { test: "npm test" }, limits, lifecycle }),
    "src/shared.js": "shared\n",
    ...(hasContext && { ".pdlc/product-context.md": "# Product context\n\n- Tier: 1\n" }),
  };
}
