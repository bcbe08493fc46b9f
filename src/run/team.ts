import { plural } from "../core/text.ts";
import { strategyOf } from "../spec/plan.ts";
import { done, latest, planOf } from "./history.ts";
import type { Ruling } from "./outcomes.ts";
import type { RunState } from "./state.ts";
import type { Shape } from "./steps.ts";

export const SHAPE_NAMES: Record<Shape, string> = {
  S1: "S1 file ownership",
  S2: "S2 Tester and Builder",
  S3: "S3 Tester, Builder and Product",
  S4: "S4 pipeline",
  S5: "S5 swarm",
  single: "one Actor",
};

interface Team {
  shape: Shape;
  /** pdlc's own words, but for a login. */
  reason: string;
}

/** Who builds the plan: a maintainer's choice, or else the first shape that fits. */
export function teamOf(state: RunState): Team {
  if (state.chosenTeam) return { shape: state.chosenTeam.shape, reason: `${state.chosenTeam.by} chose it` };
  const batches = planOf(state)?.batches ?? [];
  const facts = latest(state, "design")?.outcome.traits;
  const strategy = strategyOf(batches);
  const rules: [boolean | undefined, Shape, string][] = [
    [strategy === "S1", "S1", "the plan has independent groups of files"],
    [facts?.testsMatterMost, "S2", "the interfaces are clear, and tests matter most"],
    [facts?.mayHaveGaps, "S3", "the work faces users, and its spec may have gaps"],
    [strategy === "S4", "S4", `the plan is a chain of ${plural(batches.length, "batch", "batches")}`],
    [
      facts?.separateConcerns && batches.some(({ concerns }) => concerns),
      "S5",
      "several concerns share the same files",
    ],
  ];
  const [, shape = "single", reason = "nothing in the plan calls for more"] = rules.find(([fits]) => fits) ?? [];
  return { shape, reason };
}

const WORDS: Record<string, Shape> = {
  "file ownership": "S1",
  pipeline: "S4",
  swarm: "S5",
  single: "single",
  "single actor": "single",
  "one actor": "single",
};
const NAME = "(s[1-5]|file ownership|pipeline|swarm|one actor|single actor|single)";
const NOTHING_ELSE = new RegExp(
  `^(?:please )?(?:(?:use|try|set|switch|change) )?(?:the |a )?(?:team )?(?:shape )?(?:to |is )?${NAME}(?: team)?(?: shape)?(?: instead)?(?: please)?$`,
);
/** Among other words a shape must be called one: "keep the files in S3" names none. */
const AMONG_OTHER_WORDS = new RegExp(`\\b(?:team shape (?:to |is )?${NAME}|(?:team|shape) (s[1-5]))\\b`);

/** The shape that a revision names, and whether it says anything more. */
export function shapeNamedIn(text: string): { shape: Shape; isAll: boolean } | undefined {
  const plain = text
    .toLowerCase()
    .replace(/[\s`*_"'.,:;!=]+/g, " ")
    .trim();
  const alone = NOTHING_ELSE.exec(plain);
  const [, first, second] = alone ?? AMONG_OTHER_WORDS.exec(plain) ?? [];
  const name = first ?? second;
  return name ? { shape: WORDS[name] ?? (name.toUpperCase() as Shape), isAll: alone !== null } : undefined;
}

/** All that the Product teammate has settled, with the time. */
export function rulingsOf(state: RunState): (Ruling & { at: number })[] {
  return done(state, "build").flatMap(
    ({ outcome, ended: { at } }) => outcome.work?.rulings?.map((ruling) => ({ ...ruling, at })) ?? [],
  );
}
