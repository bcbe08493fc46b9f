import type { ActorResult } from "../agents/roles/actor.ts";
import { unique } from "../core/lists.ts";
import { openLocator } from "../evidence/test-files.ts";
import { viewOfTree } from "../evidence/views.ts";
import { classifier } from "../gate/paths.ts";
import type { Locator } from "../gate/tests/locate.ts";
import type { Repository } from "../git/repository.ts";
import type { Job } from "../run/steps.ts";
import type { Flow, Spec } from "../spec/types.ts";
import type { StepContext } from "./context.ts";

export function flowsOf({ flows }: ActorResult): Flow[] {
  return flows.map(({ id, covers, tests, existing = false, manual }) => ({
    id,
    covers,
    tests,
    existing,
    ...(manual && { manual }),
  }));
}

/** What is wrong with an Actor's claims, before any test is run. `due` are the tasks that it was given. */
export function claimFaults(
  result: ActorResult,
  job: Job,
  due: readonly string[],
  spec: Spec,
  files: readonly string[],
): string[] {
  const criteria = new Set(spec.criteria.map(({ id }) => id));
  const open = due.filter((id) => !result.tasks.includes(id));
  const citesCriteria = spec.tasks.some(({ id, criteria: cited }) => due.includes(id) && cited.length > 0);
  const mayChangeNothing =
    job.kind === "feedback" ||
    ((job.kind !== "batch" || job.part === "tester") && result.flows.length + (result.retires?.length ?? 0) > 0);
  return [
    open.length > 0 && `Task ${open.join(", ")} is still open. Finish it, or finish with \`blocked\`.`,
    files.length === 0 &&
      !mayChangeNothing &&
      "No file has changed, so nothing is done. Do the work, or finish with `blocked`.",
    citesCriteria &&
      job.part !== "builder" &&
      result.flows.length === 0 &&
      "Give a flow for each criterion that your tasks cite.",
    unique(result.flows.map(({ id }) => id)).length < result.flows.length && "Two flows have the same id.",
    result.retires?.some(({ test, reason }) => !test.trim() || !reason.trim()) === true &&
      "Each entry of `retires` needs a test and a reason.",
    ...result.flows.flatMap(({ id, covers, tests, manual }) => [
      [id, ...tests].some((text) => text.trim() === "") && "A flow's id and its tests' names must not be empty.",
      /^\s*(true|false|yes|no)?\s*$/i.test(manual || "none") &&
        `\`manual\` must say why only a person can judge ${id}.`,
      tests.length === 0 && !manual && `The flow ${id} names no test.`,
      ...covers
        .filter((cited) => !criteria.has(cited))
        .map((cited) => `The flow ${id} covers ${cited}, which is no criterion.`),
    ]),
  ].filter((fault) => fault !== false);
}

/** Only what the base has can be retired. A test that the run itself wrote, before a revision, simply goes. */
export async function retiresOf(
  { retires = [] }: ActorResult,
  { repository, config, trunk, head }: StepContext,
): Promise<NonNullable<ActorResult["retires"]>> {
  if (retires.length === 0) return [];
  const testsAt = async (commit: string): Promise<Locator> =>
    openLocator(viewOfTree(repository, commit, await repository.listFiles(commit)), classifier(config), new Set());
  const [base, own] = await Promise.all([repository.mergeBase(trunk, head).then(testsAt), testsAt(head)]);
  const has = (locator: Locator, test: string): boolean =>
    locator.filesNaming(test.split("::").at(-1) ?? "").length > 0;
  return retires.filter(({ test }) => has(base, test) || !has(own, test));
}

export async function markerFaults(repository: Repository, tree: string, files: readonly string[]): Promise<string[]> {
  const texts = await repository.readFiles(tree, files);
  const marked = [...texts].flatMap(([file, text]) => (/^(<{7}|>{7}) /m.test(text) ? file : []));
  return marked.length > 0 ? [`Conflict markers are left in ${marked.join(", ")}.`] : [];
}

const NPM_SECTIONS = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "peerDependencies",
  "overrides",
  "resolutions",
];

/** Dependencies that an Actor wrote into a manifest. Other ecosystems fail by themselves, since nothing is fetched. */
export async function addedDependencies(
  repository: Repository,
  from: string,
  to: string,
  files: readonly string[],
): Promise<string[]> {
  const manifests = files.filter((file) => /(^|\/)(package\.json|[\w.-]*requirements[\w.-]*\.txt)$/.test(file));
  const [before, after] = await Promise.all([
    repository.readFiles(from, manifests),
    repository.readFiles(to, manifests),
  ]);
  return manifests.flatMap((file) => {
    const known = new Set(dependenciesIn(file, before.get(file)));
    return dependenciesIn(file, after.get(file)).filter((dependency) => !known.has(dependency));
  });
}

function dependenciesIn(file: string, text: string = ""): string[] {
  if (file.endsWith(".txt")) return text.split("\n").flatMap((line) => line.replace(/#.*/, "").trim() || []);
  try {
    const manifest = JSON.parse(text.trim()) as Record<string, object | undefined>;
    return NPM_SECTIONS.flatMap((name) =>
      Object.entries(manifest[name] ?? {}).map(([key, value]) => `${key}@${JSON.stringify(value)}`),
    );
  } catch {
    // A manifest that does not parse installs nothing, and the tests will say so.
    return [];
  }
}
