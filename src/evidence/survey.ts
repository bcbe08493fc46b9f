import type { Config } from "../config/schema.ts";
import { type FileChange, mayStopTests } from "../gate/change.ts";
import { type Claim, claimsOf, type Registry } from "../gate/claims.ts";
import { type Classifier, classifier, isCode } from "../gate/paths.ts";
import { allFlows, type Listed, mayExcuse, splitRetirements } from "../gate/retirements.ts";
import { hasInlineTests } from "../gate/tests/locate.ts";
import type { Retirement } from "../spec/types.ts";
import { type Change, isExactRevert } from "./change.ts";
import { type Judging, readJudging } from "./judging.ts";
import type { Policy } from "./policy.ts";
import { readRegistries } from "./registry.ts";
import type { JudgeRequest } from "./request.ts";

/** All that can be known of a change before anything runs. */
export interface Survey {
  change: Change;
  config: Config;
  paths: Classifier;
  base: Registry;
  head: Registry;
  /** The specs that the change carries and, if all were asked for, the rest that are more than plans. */
  claims: Claim[];
  carriesSpec: boolean;
  /** Whether uncovered changed lines and lost tests block: with a spec, or under `gate.strict`. */
  isStrict: boolean;
  retires: { added: Listed<Retirement>[]; old: Listed<Retirement>[] };
  isRevert: boolean;
  judging: Judging;
  /** Whether some check must know which tests passed on the base. */
  needsBase: boolean;
}

export async function survey(change: Change, policy: Policy, request: JudgeRequest): Promise<Survey> {
  const { config } = policy;
  const { requireSpec, all = false } = request;
  const paths = classifier(config);
  const [registries, judging, isRevert] = await Promise.all([
    readRegistries(change, config, all),
    readJudging(change, policy, paths, requireSpec !== undefined),
    requireSpec === undefined && isExactRevert(change, request.reverts ?? []),
  ]);
  const { head } = registries;
  // An exact revert takes back the claims that it undoes, and makes none of its own.
  const base = isRevert ? head : registries.base;
  const claims = claimsOf(base, head).filter(({ carried }) => carried || all);
  const carriesSpec = requireSpec !== undefined || claims.some(({ carried }) => carried);
  const retires = splitRetirements(base, head);
  const mayLoseTests = config.gate.strict
    ? judging.alterations.length > 0 || change.files.some(({ path }) => isCode(path) || paths.isTest(path))
    : change.files.some((file) => editsTests(file, paths));
  const needsBase =
    carriesSpec || retires.added.length > 0 || mayExcuse(retires.old, allFlows(base)) || (mayLoseTests && !isRevert);
  const isStrict = carriesSpec || config.gate.strict;
  return { change, config, paths, base, head, claims, carriesSpec, isStrict, retires, isRevert, judging, needsBase };
}

function editsTests(file: FileChange, paths: Classifier): boolean {
  const { path, was, added, removed } = file;
  if (was === undefined) return false;
  if (paths.isTest(was)) return was !== path || mayStopTests(file);
  return was.endsWith(".rs") && (removed.some(hasInlineTests) || added.some(({ text }) => text.includes("#[ignore")));
}
