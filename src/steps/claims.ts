import type { ActorResult } from "../agents/roles/actor.ts";
import { unique } from "../core/lists.ts";
import type { Repository } from "../git/repository.ts";
import type { Job } from "../run/steps.ts";
import type { Flow, Spec } from "../spec/types.ts";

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
    job.kind === "feedback" || (job.kind !== "batch" && result.flows.length + (result.retires?.length ?? 0) > 0);
  return [
    open.length > 0 && `Task ${open.join(", ")} is still open. Finish it, or finish with \`blocked\`.`,
    files.length === 0 &&
      !mayChangeNothing &&
      "No file has changed, so nothing is done. Do the work, or finish with `blocked`.",
    citesCriteria && result.flows.length === 0 && "Give a flow for each criterion that your tasks cite.",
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
