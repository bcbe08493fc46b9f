import type { z } from "zod";
import common from "../prompts/common.md?raw";

/** A prompt and the shape of its answer. The step that plays a role gives it its model, tools and context. */
export interface Role<T> {
  system: string;
  effort: "low" | "medium" | "high";
  result: z.ZodType<T>;
}

export function defineRole<T>(prompt: string, effort: Role<T>["effort"], result: z.ZodType<T>): Role<T> {
  return { system: `${prompt.trim()}\n\n${common.trim()}`, effort, result };
}

/** Wraps material for a model. The text cannot close its own tag, and so cannot pose as pdlc's words. */
export function tagged(tag: string, text: string, name?: string): string {
  const attribute = name === undefined ? "" : ` name=${JSON.stringify(name)}`;
  return `<${tag}${attribute}>\n${text.replace(new RegExp(`</(?=${tag}\\s*>)`, "gi"), "<\\/").trimEnd()}\n</${tag}>`;
}
