import { printable } from "../../core/terminal.ts";
import { unique } from "../../core/lists.ts";
import { clipMiddle } from "../../core/text.ts";
import { placeOf } from "../../gate/reading.ts";
import type { Wait } from "../../run/events.ts";
import { latest, verdictOf } from "../../run/history.ts";
import { CONTEXT_PATH, specFolderOf } from "../../run/names.ts";
import type { Equipment } from "../../run/outcomes.ts";
import type { Finding, RunState } from "../../run/state.ts";
import { shortSha } from "../../core/format.ts";
import { renderGateTerminal } from "../gate-terminal.ts";
import { blocks } from "../markdown.ts";
import { WAITS } from "../phase.ts";
import { FLAGS, indented, inTerminalWords, isVerb, oneLine, type Verb } from "./words.ts";

interface Choice {
  verb: Verb;
  label: string;
}

const ABOUT_THE_SPEC: readonly Wait["reason"][] = ["decision", "requirements", "plan", "outsider", "kill", "equipment"];

/** The answers that a wait takes: the very commands that it names on GitHub. */
export function choicesFor({ reason, questions }: Wait): Choice[] {
  const named = [...WAITS[reason].next.matchAll(/`\/pdlc (\w+)/g)].map(([, name = ""]) => name).filter(isVerb);
  const labels: Partial<Record<Verb, string>> = {
    ...(questions?.length && { approve: "Take the proposed answers", answer: "Give your own answers" }),
    ...(reason === "kill" && { approve: "Build it anyway, on the record" }),
  };
  // With nothing else on offer, as where only a split is proposed, the run can still go on as it is.
  return (named.length > 0 ? unique(named) : (["approve"] as const)).map((verb) => ({
    verb,
    label: labels[verb] ?? FLAGS[verb][1],
  }));
}

/** Why the run waits, with all that a person needs in order to answer. */
export function waitText(state: RunState, wait: Wait, width: number): string {
  const { reason } = wait;
  const commit = shortSha(state.head ?? "");
  const report = ["gate", "approval"].includes(reason) && verdictOf(state)?.report;
  const equipment = reason === "equipment" && latest(state, "design")?.outcome.equipment;
  const questions = (wait.questions ?? []).map(
    ({ question, proposed }, index) => `${index + 1}. ${oneLine(question)}\n   Proposed: ${oneLine(proposed)}`,
  );
  return inTerminalWords(
    blocks(
      wait.cause.replace(/^~~~~\n?/gm, "").trim(),
      reason === "context" && `Read the draft: git show ${commit}:${CONTEXT_PATH}`,
      ABOUT_THE_SPEC.includes(reason) &&
        `Read the spec: git diff ${state.base}...${commit} -- :/${specFolderOf(state)}`,
      questions.join("\n"),
      state.findings
        .flatMap((finding) =>
          wait.findings?.includes(finding.id) ? [findingLine(finding), indented([oneLine(finding.why)])] : [],
        )
        .join("\n"),
      equipment && proposal(equipment),
      report && renderGateTerminal(report, { base: state.base, notes: [], colour: false, width }).trimEnd(),
      wait.output && quoted(clipMiddle(wait.output, 4000)),
      wait.fix && `Fix: ${wait.fix}`,
      reason === "monthly-cap" &&
        "Fix: Raise `limits.monthlyUsd` in `.pdlc/config.yml` and commit it, or wait for next month.",
    ),
  );
}

export function findingLine({ id, file, start, title }: Finding): string {
  return oneLine(`${id} ${placeOf({ file, line: start })} ${title}`);
}

export function patchText(patch: string): string {
  return `A workflow change for you to make, since pdlc cannot write to .github/:\n${quoted(patch)}`;
}

function proposal({ dependencies, config, workflowPatch }: Equipment): string {
  return blocks(
    indented(
      dependencies.map(({ name, manager, dev, reason }) =>
        oneLine(`${name} (${manager}${dev ? ", development" : ""}): ${reason}`),
      ),
    ),
    config && `Commands, for .pdlc/config.yml. \`setup\` runs with the network on.\n${quoted(config)}`,
    workflowPatch && patchText(workflowPatch),
  );
}

function quoted(text: string): string {
  return indented(
    printable(text)
      .trimEnd()
      .split("\n")
      .map((line) => `| ${line}`),
  );
}
