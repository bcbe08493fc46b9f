import { parseConfig } from "../config/schema.ts";
import { unique } from "../core/lists.ts";
import { classifier } from "../gate/paths.ts";
import {
  approvedEquipment,
  cutRequirements,
  done,
  isAfter,
  landings,
  latest,
  liveFlows,
  pathOf,
  planOf,
  plans,
  requirementVersions,
  verdictOf,
} from "../run/history.ts";
import { partsOf } from "../run/stack.ts";
import { branchOf, CONTEXT_PATH, recordPathsOf } from "../run/names.ts";
import type { RunState } from "../run/state.ts";
import { splitNotice } from "./family.ts";
import { encodePath, permalink, type Setting } from "./links.ts";
import { blocks, bullets, code, inline, section } from "./markdown.ts";
import { prose } from "./prose.ts";
import { PATH_NAMES } from "./status.ts";

const FIRST_LOOKS = 5;

/** Enough for a reviewer who never saw the issue: what changed, where to look first, and what is unproven. */
export function description(state: RunState, setting: Setting): string {
  if (partsOf(state).length > 0) return splitNotice(state);
  const plan = planOf(state);
  const path = pathOf(state);
  const introduction = requirementVersions(state).at(-1)?.introduction;
  const why = state.chosenPath
    ? `chosen by ${inline(state.chosenPath.by)}`
    : inline(latest(state, "triage")?.outcome.reason ?? "");
  // The branch is deleted after the merge, so finished work is linked by its commit.
  const ref = encodePath((state.finished && state.head) || branchOf(state));
  const { retro, decisions } = recordPathsOf(state);
  const links = [
    plan && `[Spec](${setting.url}/tree/${ref}/${encodePath(plan.folder)})`,
    state.finished && `[Decisions](${setting.url}/blob/${ref}/${encodePath(decisions)})`,
    state.finished && `[Retrospective](${setting.url}/blob/${ref}/${encodePath(retro)})`,
  ];
  return blocks(
    `Closes #${state.origin.number}.`,
    introduction ? prose(introduction, 1500) : inline(state.origin.title),
    path &&
      path !== "full" &&
      section(
        "Acceptance criteria",
        bullets(plan?.criteria.map(({ id, text }) => `**${inline(id)}** ${inline(text)}`) ?? []),
      ),
    // The introduction was written before the cut, and may still promise what is gone.
    isAfter(latest(state, "cut"), latest(state, "requirements")) &&
      section("Cut from the scope", bullets(cutRequirements(state).map(({ title }) => inline(title)))),
    state.finished ? result(state, setting) : "_Not finished yet. The status comment says where it stands._",
    productVerdict(state),
    path && `<sub>${PATH_NAMES[path]}${why ? `: ${why}` : "."} ${links.filter(Boolean).join(" · ")}</sub>`,
  );
}

function result(state: RunState, setting: Setting): string {
  const landed = landings(state);
  const told = landed.filter(
    ({ job, range }) => range.from !== range.to && !["findings", "qa", "gate", "sync"].includes(job.kind),
  );
  const added = approvedEquipment(state).flatMap(({ dependencies }) =>
    dependencies.map(({ name, reason }) => `New dependency ${code(name)}: ${inline(reason)}`),
  );
  return blocks(
    section("What changed", bullets([...told.map(({ work }) => inline(work.summary)), ...added])),
    section("Where to look first", bullets(firstLooks(state, setting), FIRST_LOOKS)),
    section(
      "What is unproven",
      bullets(unproven(state, setting)) || "Nothing that pdlc knows of: each criterion has a test.",
    ),
  );
}

/** Where the critics found faults, then the files that the hardest batches own. Tests come up only for want of those. */
function firstLooks(state: RunState, setting: Setting): string[] {
  const found = state.findings.filter(({ subject, severity }) => subject !== "spec" && severity === "blocking");
  const weight = ["high", "standard", "low"];
  const changed = new Set(landings(state).flatMap(({ work }) => work.files));
  const batches = plans(state)
    .flatMap((plan) => plan.batches)
    .toSorted((one, other) => weight.indexOf(one.complexity) - weight.indexOf(other.complexity));
  const all = [...batches.flatMap(({ files }) => files.filter((file) => changed.has(file))), ...changed];
  const { isSource } = classifier(parseConfig(undefined));
  const source = all.filter((file) => isSource(file));
  const files = unique([...found.map(({ file }) => file), ...(source.length > 0 ? source : all)]);
  return files.slice(0, FIRST_LOOKS).map((file) => {
    const findings = found
      .filter((finding) => finding.file === file)
      .map(({ id, title, status }) => `${id} ${inline(title, 100)} (${status})`);
    const why = findings.join("; ") || inline(batches.find((batch) => batch.files.includes(file))?.title ?? "", 100);
    return `${permalink(setting, state.head ?? "", { file })}${why && `: ${why}`}`;
  });
}

/** The Product Skeptic's word on whether to build it, which a reviewer would otherwise not meet. */
function productVerdict(state: RunState): string | undefined {
  const product = latest(state, "product");
  if (!product || product.outcome.verdict === "SCOPE") return undefined;
  const overrider = state.answers.get(`kill:${product.id}`)?.by;
  const { verdict, reason } = product.outcome;
  return `**Product Skeptic: ${verdict}${overrider ? `, overridden by ${inline(overrider)}` : ""}.** ${inline(reason, 400)}`;
}

function unproven(state: RunState, setting: Setting): string[] {
  const works = landings(state).map(({ work }) => work);
  const path = pathOf(state);
  const report = verdictOf(state)?.report;
  const at = ({ file, line }: { file?: string; line?: number }): string =>
    file ? `${permalink(setting, state.head ?? "", { file, line })} ` : "";
  const unread = done(state, "review").findLast(({ outcome }) => outcome.unread)?.outcome.unread ?? [];
  return [
    ...unread.map((file) => `No critic could read ${at({ file })}`),
    ...liveFlows(state).flatMap(({ covers, manual }) =>
      manual ? `Only a person can judge ${inline(covers.join(", "))}: ${inline(manual)}` : [],
    ),
    ...(path === "fix" && latest(state, "context")
      ? [
          `${at({ file: CONTEXT_PATH })}is pdlc's draft, which nobody has checked. Later features are judged against it.`,
        ]
      : []),
    ...works.flatMap(({ retires }) =>
      retires.map(({ test, file, flow, reason }) => `Retired ${code(test ?? file ?? flow ?? "")}: ${inline(reason)}`),
    ),
    ...state.findings.flatMap(({ id, title, dismissal }) =>
      dismissal ? `${id} ${inline(title)} was dismissed by ${inline(dismissal.by)}.` : [],
    ),
    ...(report?.uncovered.map((problem) => `No test runs ${at(problem)}`) ?? []),
    ...(report?.survivors.map((problem) => `No test noticed a planted fault: ${at(problem)}${inline(problem.text)}`) ??
      []),
    ...([...works, ...approvedEquipment(state)].some(({ workflowPatch }) => workflowPatch)
      ? ["A workflow patch in the comments is for a person to apply."]
      : []),
  ];
}
