import { confirm, intro, isCancel, log, outro, password } from "@clack/prompts";
import wrap from "wrap-ansi";
import { printable } from "../core/terminal.ts";
import type { Talk, Tone } from "../setup/talk.ts";
import { dropTypeahead } from "./run-prompt.ts";
import { paint, widthOf } from "./run-screen.ts";

interface Conversation extends Talk {
  end(steps: readonly string[], verdict: string): void;
}

/** The person pressed Ctrl-C or Escape at a question. */
export class Cancelled extends Error {}

const PREFIXES: Record<Tone, string> = { step: "$ ", good: "", warn: "warning: ", note: "" };
const GUTTER = 4;

/** Plain lines, with every offer accepted. */
export function plainTalk(stream: NodeJS.WriteStream): Conversation {
  const say: Talk["say"] = (tone, text, detail) => {
    stream.write(printable(`${PREFIXES[tone]}${text}\n${detail ? `${detail.replace(/^/gm, "  ")}\n` : ""}`));
  };
  return {
    say,
    ...accepting(say),
    end(steps, verdict) {
      if (steps.length > 0) say("note", "Next:", steps.join("\n"));
      say("note", verdict);
    },
  };
}

export function promptingTalk(asks: boolean, signal: AbortSignal): Conversation {
  const { stdout } = process;
  const fit = (text: string): string =>
    wrap(printable(text), Math.max(20, widthOf(stdout) - GUTTER), { hard: true, trim: false }).replace(/^ (?! )/gm, "");
  const dim = (text: string): string => text.replace(/.+/g, (line) => paint(stdout, "dim", line));
  const say: Talk["say"] = (tone, text, detail) => {
    if (tone === "step") log.message(dim(fit(`$ ${text}`)), { spacing: 0 });
    else ({ good: log.success, warn: log.warn, note: log.info })[tone](fit(text));
    if (detail) log.message(fit(detail), { spacing: 0 });
  };
  const ask = async <T>(prompt: () => Promise<T | symbol>): Promise<T> => {
    await dropTypeahead();
    const answer = await prompt();
    if (isCancel(answer)) throw new Cancelled();
    return answer as T;
  };
  const asking: Omit<Talk, "say"> = {
    confirm: (question) => ask<boolean>(() => confirm({ message: printable(question), signal })),
    secret: async (question) => (await ask<string | undefined>(() => password({ message: question, signal }))) ?? "",
  };
  intro("pdlc init");
  return {
    say,
    ...(asks ? asking : accepting(say)),
    end(steps, verdict) {
      if (steps.length > 0) say("note", "Next:", steps.join("\n"));
      outro(verdict);
    },
  };
}

function accepting(say: Talk["say"]): Omit<Talk, "say"> {
  return {
    async confirm(question) {
      say("note", `${question} Yes.`);
      return true;
    },
    secret: async () => "",
  };
}
