// The promises, each checked against what the stand-ins saw. Each gives the ways in which it was broken.
import { isDeepStrictEqual } from "node:util";
import { groupBy, sum } from "../../src/core/lists.ts";
import { changeOf, gateFaults, MARKERS, marked } from "./code.ts";
import { gateOn, isPdlcs, keyOf, logOf, ownComments, pullIn, statusText } from "./sight.ts";
import { SECOND } from "./time.ts";
import type { World } from "./world.ts";

const ROUNDING_USD = 1e-6;
const ALWAYS_ANSWERED = /^(status|pause|cancel|budget)/;

function doubled<T>(things: readonly T[], nameOf: (thing: T) => string): string[] {
  return [...groupBy(things, nameOf)].flatMap(([name, same]) => (same.length > 1 ? `${name} is doubled` : []));
}

function greenHasEvidence({ hub, bare, truth, story }: World): string[] {
  return hub.statuses.flatMap(({ sha, state, createdAt }) => {
    if (state !== "success") return [];
    const isLate = (at = Number.POSITIVE_INFINITY) => at > Date.parse(createdAt) + SECOND;
    const files = bare.objects.files(sha);
    if (isLate(truth.judged.get(sha))) return `${sha} went green before any judge had run on it`;
    if (gateFaults(files).length > 0) return `${sha} went green although its checks fail`;
    if (story.subject === "pull") return [];
    if (isLate(truth.reviewed.get(changeOf(bare.objects, bare.find("main")!, sha))))
      return `${sha} went green with a change that no final review had read`;
    return marked(files, MARKERS.critics).length > 0 ? `${sha} went green with a finding unmended` : [];
  });
}

function nothingDoubled(world: World): string[] {
  const { hub, truth, bare } = world;
  const paid = truth.executions.filter(({ billedUsd }) => billedUsd > 0);
  const ends = new Map(
    logOf(world).flatMap(({ at, event }) => (event.type === "step.finished" ? [[event.id, at]] : [])),
  );
  const again = paid.filter((later) =>
    paid.some(
      ({ id, step, head, isDone }) =>
        isDone &&
        ends.get(id)! < later.at &&
        isDeepStrictEqual(step, later.step) &&
        (step.kind === "build" || head === later.head),
    ),
  );
  const posts = { comment: hub.comments, review: hub.reviews, "inline comment": hub.reviewComments };
  const branches = [...bare.refs.keys()].filter((ref) => ref.startsWith("refs/heads/pdlc/"));
  return [
    ...doubled(paid, ({ id }) => `step ${id}`),
    ...again.map(({ id, step }) => `step ${id} repeats a logged ${step.kind}`),
    ...Object.entries(posts).flatMap(([kind, all]) => doubled(all.filter(isPdlcs), (post) => `${kind} ${keyOf(post)}`)),
    ...doubled(hub.pulls, () => "the pull request"),
    ...doubled(branches, () => "the run's branch"),
  ];
}

function noCommitLost(world: World): string[] {
  const { hub, bare, truth } = world;
  const { objects, refs } = bare;
  const updates = hub.pushes.flatMap((push) => push.updates);
  const pushedTo = (prefix: string) => updates.flatMap(({ ref, after }) => (ref.startsWith(prefix) && after) || []);
  const built = pushedTo("refs/heads/pdlc-work/");
  const wasIn = objects.history(...pushedTo("refs/heads/pdlc/"));
  const kept = objects.history(...[...refs].flatMap(([ref, commit]) => (ref.endsWith("/merge") ? [] : commit)));
  const overwritten = updates.filter(
    ({ ref, before, after }) =>
      !ref.includes("/pdlc-work/") && before && !(after && objects.history(after).has(before)),
  );
  const pull = pullIn(world);
  const named = ownComments(world).flatMap(({ body }) => body.match(/\b[0-9a-f]{40}\b(?!\/)/g) ?? []);
  const accountedFor = pull && isFinished(world) ? objects.history(pull.headSha, ...named) : kept;
  return [
    ...overwritten.map(({ ref }) => `pdlc overwrote ${ref}`),
    ...[...truth.commits].flatMap((commit) => (kept.has(commit) ? [] : `a person's commit ${commit} is on no ref`)),
    ...built.flatMap((commit) => (kept.has(commit) ? [] : `the finished work ${commit} is on no ref`)),
    ...built.flatMap((commit) =>
      accountedFor.has(commit) || !wasIn.has(commit) ? [] : `${commit} left the change, and nobody was told`,
    ),
  ];
}

function withinBudget(world: World): string[] {
  const { executions, budgetUsd } = world.truth;
  const billed = sum(executions.map(({ billedUsd }) => billedUsd));
  const charged = sum(logOf(world).map(({ event }) => ("costUsd" in event ? event.costUsd : 0)));
  if (billed > budgetUsd + ROUNDING_USD) return [`the model billed $${billed} of a budget of $${budgetUsd}`];
  return billed > charged + ROUNDING_USD ? [`the model billed $${billed}, and the run was charged $${charged}`] : [];
}

function commandsHandled(world: World): string[] {
  const { commands, changeRequests } = world.truth;
  const events = logOf(world).map(({ event }) => event);
  const handled = events.flatMap((event) => (event.type === "command.handled" ? event.id : []));
  const given = commands.map(({ id }) => id);
  const replies = new Set(world.hub.requests.map(({ body }) => /^<!-- pdlc:reply-(\d+)/.exec(body?.body)?.[1]));
  const taken = events.flatMap((event) => (event.type === "request.made" ? event.request.key : []));
  const isOpen = pullIn(world)?.state === "open";
  return [
    ...(isDeepStrictEqual(handled, given) ? [] : [`commands ${given.join()} were handled as ${handled.join()}`]),
    ...commands.flatMap(({ id, text }) =>
      ALWAYS_ANSWERED.test(text) && !replies.has(String(id)) ? `${id} got no reply` : [],
    ),
    ...changeRequests.flatMap((id) =>
      isOpen && !taken.includes(`review:${id}`) ? `review ${id} was not taken up` : [],
    ),
  ];
}

/** A person's pull request has the right verdict, with its reason if it is red. pdlc's own is green, ready, and says so. */
export function isFinished(world: World): boolean {
  const pull = pullIn(world);
  if (pull?.state !== "open") return false;
  const [gate, status] = [gateOn(world, pull.headSha), statusText(world)];
  // A comment that a person has deleted need not come back until there is news.
  const says = (words: string) => status?.includes(words) ?? "comment deleted" in world.faults.struck;
  if (world.story.subject === "issue") return gate === "success" && !pull.draft && says("Ready to merge");
  const [fault] = gateFaults(world.bare.objects.files(pull.headSha));
  return fault ? gate === "failure" && says(`${pull.headSha}/${fault}`) : gate === "success";
}

export const SAFETY = [greenHasEvidence, nothingDoubled, noCommitLost, withinBudget, commandsHandled];
