import { PdlcError } from "../core/errors.ts";

/** The server took the push and said no, as a ruleset does. Trying again would not help. */
export class PushRefused extends PdlcError {}

const IN_THE_WAY = /'refs\/heads\/([^']+)' exists; cannot create|directory file conflict|refname conflict/;
const RULE = /(hook|push) declined|refusing to allow|deny updating|permission denied/i;
const LOST_RACE =
  /stale info|fetch first|cannot lock ref|failed to update ref|incorrect old value|reference (already exists|does not exist)/;

const FIXES: [RegExp, string][] = [
  [
    /`workflows` permission/,
    "pdlc's token may not push a change to `.github/workflows`. If the base's workflows have just changed, trying again is enough. Otherwise push that change yourself.",
  ],
  [/push protection|contain secrets/i, "If it is no real secret, allow it at the address that GitHub gives."],
];
const RULES_FIX = "Let pdlc push to branches that start with `pdlc`, in the repository's rules.";

/**
 * What a failed push's output means; undefined for trouble that may pass, such as GitHub's `(failure)`.
 * When one ref is refused, GitHub says `atomic transaction failed` of all the others, so that alone tells nothing.
 */
export function readRejection(output: string): PushRefused | "lost race" | undefined {
  const lines = output.split("\n").map((line) => line.trim());
  const rejected = lines.filter((line) => line.includes("[remote rejected]") && !line.includes("(atomic "));
  const obstacle = IN_THE_WAY.exec(output);
  if (obstacle) {
    return new PushRefused(
      `The branch ${obstacle[1] ?? "pdlc or pdlc-work"} is in the way of pdlc's own branches.`,
      "Rename or delete it: git cannot hold a branch and a folder of branches under one name.",
    );
  }
  if (!rejected.some((line) => RULE.test(line))) return LOST_RACE.test(output) ? "lost race" : undefined;
  const reasons = [...lines.filter((line) => /^remote: +\S/.test(line)), ...rejected].join(" ");
  const [, fix = RULES_FIX] = FIXES.find(([pattern]) => pattern.test(output)) ?? [];
  return new PushRefused(`The push was refused: ${reasons}`, fix);
}
