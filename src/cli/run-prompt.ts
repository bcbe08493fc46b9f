import { setTimeout as sleep } from "node:timers/promises";
import { isCancel, select, text } from "@clack/prompts";
import type { Wait } from "../run/events.ts";
import type { RunState } from "../run/state.ts";
import { choicesFor, findingLine } from "../view/terminal/wait.ts";
import { oneLine, type Verb } from "../view/terminal/words.ts";
import { refusalOf, type Said } from "./run-commands.ts";

const TYPEAHEAD_MS = 100;
const REQUESTS: Partial<Record<Verb, string>> = {
  answer: "Your answer",
  revise: "What should change in the spec?",
  fix: "Any advice? Leave it empty for none.",
  budget: "The budget for the whole run, in US dollars",
  dismiss: "Why?",
};

/** Asks what to do about a wait. `later` leaves it standing, and `interrupted` is Ctrl-C or Escape. */
export async function prompt(
  state: RunState,
  wait: Wait,
  signal: AbortSignal,
): Promise<Said | "later" | "interrupted"> {
  await dropTypeahead();
  const choices = choicesFor(wait).map(({ verb, label }) => ({ value: verb, label }));
  const later = { value: "later", label: "Stop here", hint: "pdlc resume asks again" } as const;
  const name = await select<Verb | "later">({
    message: "What now?",
    options: [...choices, later],
    // Enter alone must not overrule a KILL.
    initialValue: wait.reason === "kill" ? "later" : undefined,
    signal,
  });
  if (isCancel(name)) return "interrupted";
  if (name === "later") return name;
  const argument = await argumentFor(state, wait, name, signal);
  return isCancel(argument) ? "interrupted" : { name, argument: String(argument) };
}

/** An Enter that was pressed while pdlc worked must not approve what had not been asked yet. */
export async function dropTypeahead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(TYPEAHEAD_MS);
  process.stdin.pause().setRawMode(false);
}

async function argumentFor(state: RunState, wait: Wait, name: Verb, signal: AbortSignal): Promise<string | symbol> {
  if (name === "answer" && wait.questions?.length) return answers(wait.questions, signal);
  const message = REQUESTS[name];
  if (!message) return "";
  const options = state.findings
    .filter(({ id, status }) => status === "open" && wait.findings?.includes(id))
    .map((finding) => ({ value: `${finding.id} `, label: findingLine(finding) }));
  const start = name === "dismiss" ? await select({ message: "Which finding?", options, signal }) : "";
  if (isCancel(start)) return start;
  const validate = (typed: string = ""): string | undefined => {
    if (!refusalOf(state, { name, argument: `${start}${typed.trim()}` })) return undefined;
    return name === "budget" ? "Type an amount, such as 30 or 7.50." : "Type some text, or press Ctrl-C to stop.";
  };
  const typed = await text({ message, validate, signal });
  return isCancel(typed) ? typed : `${start}${typed.trim()}`;
}

async function answers(questions: NonNullable<Wait["questions"]>, signal: AbortSignal): Promise<string | symbol> {
  const lines: string[] = [];
  for (const [index, { question, proposed }] of questions.entries()) {
    const typed = await text({
      message: oneLine(question),
      placeholder: oneLine(proposed),
      defaultValue: oneLine(proposed),
      signal,
    });
    if (isCancel(typed)) return typed;
    lines.push(`${index + 1}. ${typed}`);
  }
  return lines.join("\n");
}
