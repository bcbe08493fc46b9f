// A maintainer, who meddles while the faults last and afterwards does only what pdlc asks.
import { MARKERS } from "./code.ts";
import type { Fault } from "./faults.ts";
import { ownComments, pullIn, statusText } from "./sight.ts";
import { SECOND } from "./time.ts";
import type { World } from "./world.ts";

type Pull = NonNullable<ReturnType<typeof pullIn>>;

export async function begin(world: World): Promise<number> {
  const { story, maya } = world;
  if (story.subject === "issue") return maya.openIssue({ title: "Points", labels: ["pdlc"] });
  await push(world, "feature");
  return maya.openPull({ head: "feature", title: "Points" });
}

export async function command(world: World, text: string, on?: number): Promise<void> {
  const { dice, maya, truth } = world;
  const thread = on ?? dice.pick([1, pullIn(world)?.number ?? 1]);
  world.note(`maya: /pdlc ${text} on ${thread}`);
  truth.commands.push({ id: await maya.comment(thread, `/pdlc ${text}`), thread, text });
}

function raiseBudget(world: World): Promise<void> {
  world.truth.budgetUsd += world.dice.pick([1, 2, 10]);
  return command(world, `budget ${world.truth.budgetUsd}`);
}

async function push(world: World, branch: string, from?: string): Promise<void> {
  const { dice, maya, truth, bare, story, time } = world;
  const before = bare.find(branch);
  const file = branch === "main" ? "README.md" : dice.pick(["src/own.js", "src/shared.js", "src/b1.js"]);
  const faults = Object.values(MARKERS).filter(() => dice.chance(story.subject === "pull" ? 0.5 : story.mishap));
  const text = `${[time.now, ...faults].join(" ")}\n`;
  const commit = await maya.commit(branch, { [file]: text }, { from, force: from !== undefined });
  for (const dropped of before ? bare.objects.between(commit, before) : []) truth.commits.delete(dropped);
  truth.commits.add(commit);
}

/** As with GitHub's buttons, a deleted branch is restored first. A refusal leaves it closed. */
async function reopen({ maya, bare }: World, pull: Pull): Promise<void> {
  if (!bare.find(pull.head)) await bare.setRef(`refs/heads/${pull.head}`, pull.headSha);
  await maya.reopen(pull.number);
}

function meddlings(world: World): Partial<Record<Fault, () => unknown>> {
  const { dice, maya, bare, actions, time, truth, story } = world;
  const pull = pullIn(world);
  const branch = [...bare.refs.keys()].find((ref) => /^refs\/heads\/(pdlc\/|feature$)/.test(ref))?.slice(11);
  const comments = ownComments(world);
  const live = actions.runs.filter(({ status }) => status === "in_progress");
  const later = (act: () => Promise<void>) =>
    dice.chance(0.7) && time.after(dice.between(1, 40) * SECOND, () => void act());
  const texts = ["status", "status", "pause", "resume", "gate", "review", "fix Round down."];
  return {
    // The workflow's concurrency group takes `#1` for another target than `1`, so this job runs beside the first.
    "second worker": () => maya.dispatch("pdlc.yml", { job: "work", target: "#1" }),
    "push to the trunk": () => push(world, "main"),
    "run cancelled": () => command(world, "cancel").then(() => later(() => command(world, "resume"))),
    async command() {
      for (let left = dice.between(1, 2); left > 0; left -= 1)
        await (dice.chance(0.15) ? raiseBudget(world) : command(world, dice.pick(texts)));
    },
    async edit() {
      const { number, body } = dice.pick(world.hub.issues);
      await maya.editIssue(number, { title: `Points ${time.now}`, body: dice.pick(["Mine now.", `Note.\n\n${body}`]) });
    },
    ...(live.length > 0 && { "job cancelled": () => dice.pick(live).cancel() }),
    ...(comments.length > 0 && {
      "comment deleted": () => maya.deleteComment(dice.pick([comments[0]!, dice.pick(comments)]).id),
    }),
    ...(branch && {
      push: () => push(world, branch),
      "force-push": () => {
        const own = bare.objects.between(bare.find("main")!, bare.find(branch)!);
        return push(world, branch, dice.pick([bare.find("main")!, ...own.slice(0, -1)]));
      },
      async "branch deleted"() {
        if (pull?.state !== "open")
          for (const commit of bare.objects.between(pull?.headSha ?? bare.find("main")!, bare.find(branch)!))
            truth.commits.delete(commit);
        await maya.deleteRef(branch);
        if (pull) later(() => reopen(world, pull));
      },
    }),
    ...(pull?.state === "open" && {
      "close and reopen": () => maya.close(pull.number).then(() => later(() => reopen(world, pull))),
      ...(story.subject === "issue" && {
        "changes requested": async () =>
          truth.changeRequests.push(await maya.review(pull.number, { event: "REQUEST_CHANGES", body: "Round down." })),
      }),
    }),
  };
}

/** One visit, in which she does at most one thing. */
export async function meddle(world: World): Promise<void> {
  const choices = Object.entries(meddlings(world));
  const first = world.dice.between(0, choices.length - 1);
  const [fault, act] =
    [...choices.slice(first), ...choices.slice(0, first)].find(([one]) => world.faults.strikes(one as Fault)) ?? [];
  if (!act) return;
  world.note(`maya: FAULT ${fault}`);
  await act();
}

/** Does what pdlc's own words ask for, and says whether they asked for anything. */
export async function oblige(world: World): Promise<boolean> {
  const pull = pullIn(world);
  // With no status comment to read, she looks for the latest that names a command.
  const text = statusText(world) ?? ownComments(world).findLast(({ body }) => body.includes("`/pdlc "))?.body ?? "";
  const next = /\*\*Next:\*\* (.*)/.exec(text)?.[1] ?? text;
  const [, name] = /`\/pdlc (\w+)/.exec(next) ?? [];
  if (pull?.state === "closed" && (next.startsWith("Reopen") || world.story.subject === "pull"))
    await reopen(world, pull);
  else if (name === "budget") await raiseBudget(world);
  else if (name && !text.includes("Ready to merge"))
    await command(world, name === "answer" ? "answer The first." : name);
  else return false;
  return true;
}
