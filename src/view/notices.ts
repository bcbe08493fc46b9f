import type { Config } from "../config/schema.ts";
import { clipMiddle, plural } from "../core/text.ts";
import { gateLine } from "../gate/reading.ts";
import type { Wait } from "../run/events.ts";
import { done, isGreen, latest, planOf, verdictOf } from "../run/history.ts";
import { CONTEXT_PATH, keptRefOf } from "../run/names.ts";
import type { Equipment } from "../run/outcomes.ts";
import type { RunState } from "../run/state.ts";
import type { Criterion } from "../spec/types.ts";
import { gateProblems } from "./gate.ts";
import { encodePath, permalink, type Setting } from "./links.ts";
import { blocks, bullets, code, details, fenced, inline, section } from "./markdown.ts";
import { prose } from "./prose.ts";
import { WAITS } from "./phase.ts";
import { placeLink } from "./reviews.ts";
import { ciNote, figures } from "./status.ts";

/** The comment that calls a person: the cause, the evidence and the commands that go on. */
export function waitNotice(state: RunState, wait: Wait, config: Config, setting: Setting): string {
  const { title, next } = WAITS[wait.reason];
  const questions = (wait.questions ?? []).map(
    ({ question, proposed }, index) => `${index + 1}. ${inline(question)}\n   _Proposed:_ ${inline(proposed)}`,
  );
  const findings = state.findings.filter(({ id }) => wait.findings?.includes(id));
  const report = ["gate", "approval"].includes(wait.reason) && verdictOf(state)?.report;
  const draft = permalink(setting, state.head ?? "", { file: CONTEXT_PATH });
  const equipment = wait.reason === "equipment" && latest(state, "design")?.outcome.equipment;
  return blocks(
    `### ${title}`,
    blockedOn(state, wait),
    prose(wait.cause, 3000),
    wait.reason === "context" && `Read the draft: ${draft}`,
    equipment && wait.questions && `Your approval also covers the product context that pdlc drafted: ${draft}`,
    questions.join("\n"),
    equipment && questions.length > 0 && "`/pdlc answer <text>` gives other answers.",
    bullets(findings.map((finding) => `**${finding.id}** ${inline(finding.title)} at ${placeLink(finding, setting)}`)),
    equipment && proposal(equipment),
    report && gateProblems(report, setting),
    wait.output && details("Output", fenced(clipMiddle(wait.output, 4000))),
    wait.fix && `**Fix:** ${prose(wait.fix)}`,
    ["plan", "outsider", "equipment"].includes(wait.reason) && figures(state, config),
    `**Next:** ${next}`,
    wait.reason === "blocked" && findings.length > 0 && "If it is right, `/pdlc dismiss <finding> <reason>` goes on.",
  );
}

/** Which batch, where the plan has several. */
function blockedOn(state: RunState, { key }: Wait): string | undefined {
  const batches = planOf(state)?.batches ?? [];
  const job = done(state, "build").find(({ id }) => key === `blocked:${id}`)?.step.job;
  const batch = batches.length > 1 ? batches.find(({ id }) => id === job?.key) : undefined;
  return batch && `In batch ${batch.id}, ${inline(batch.title, 200)}:`;
}

function proposal({ dependencies, config, workflowPatch }: Equipment): string {
  return blocks(
    section(
      "Dependencies",
      bullets(
        dependencies.map(
          ({ name, manager, dev, reason }) =>
            `${code(name)} (${inline(manager)}${dev ? ", development" : ""}): ${inline(reason)}`,
        ),
        100,
      ),
    ),
    section("Commands, for `.pdlc/config.yml`. `setup` runs with the network on.", config && fenced(config, "yaml")),
    workflowPatch && patchNotice(workflowPatch),
  );
}

/** What a revision did to the criteria. */
export function revisionNotice(before: readonly Criterion[], after: readonly Criterion[]): string {
  const missingFrom = (others: readonly Criterion[], criteria: readonly Criterion[]): Criterion[] =>
    criteria.filter(({ id }) => !others.some((other) => other.id === id));
  const changes = [
    ...missingFrom(after, before).map(({ id, text }) => `Retired **${inline(id)}**: ${inline(text)}`),
    ...missingFrom(before, after).map(({ id, text }) => `New **${inline(id)}**: ${inline(text)}`),
  ];
  return blocks(
    "**The spec is revised.** Work on criteria that still stand is kept.",
    bullets(changes) || "No criterion changed.",
  );
}

export function droppedNotice(state: RunState, commit: string): string {
  const ref = keptRefOf(state, commit);
  return blocks(
    `**A force-push took commits off this branch.** pdlc goes on from what you pushed, and keeps the former head, ${commit}.`,
    `To bring it back, run \`git pull --no-rebase origin ${ref}\` and push. To discard it, run \`git push origin :${ref}\`.`,
  );
}

export function patchNotice(patch: string): string {
  return blocks(
    "**A workflow change for you to make.** pdlc cannot write to `.github/`. Read it, and apply it on the default branch.",
    fenced(patch, "diff"),
  );
}

export function readyNotice(state: RunState, setting: Setting): string | undefined {
  const report = verdictOf(state)?.report;
  if (!report || !isGreen(state)) return undefined;
  const lesson = latest(state, "retro")?.outcome.reflection?.lesson;
  const minor = state.findings.filter(({ status, subject }) => status === "noted" && subject !== "spec").length;
  return blocks(
    `**Ready for you to review and merge.** \`pdlc/gate\` is green: ${inline(gateLine(report))}.`,
    ciNote(state),
    minor > 0 && `${plural(minor, "minor finding is", "minor findings are")} left, which \`/pdlc fix\` would take on.`,
    lesson &&
      `A lesson for ${code(lesson.file)}: ${inline(lesson.text)} [Take it as a pull request](${setting.url}/compare/${encodePath(lesson.branch)}?expand=1).`,
  );
}

export const STILL_A_DRAFT =
  "**Press “Ready for review” yourself.** `pdlc/gate` is green, but GitHub did not let pdlc mark this pull request ready, and a draft cannot be merged.";

export function faultNotice({ message, fix }: { message: string; fix: string }): string {
  return blocks("### pdlc cannot go on", prose(message), `**Fix:** ${prose(fix)}`, `**Next:** ${WAITS.setup.next}`);
}
