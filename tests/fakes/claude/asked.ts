import { blocksOf, type Json, textsOf } from "./wire.ts";

export interface Asked {
  model: string;
  system: string;
  /** All text of the first user message. */
  opening: string;
  /** Its last text block. */
  brief: string;
  images: { mediaType: string; image: Buffer }[];
  tools: string[];
  /** How many of the model's answers the conversation holds. An answer that the client discarded is not one. */
  turn: number;
  /** What came after the last answer: each tool result, then each appended text. */
  results: { text: string; isError: boolean }[];
  body: Json;
}

export function askedOf(body: Json): Asked {
  const messages: Json[] = body.messages;
  const opening = textsOf(messages[0].content);
  const lastAnswer = messages.findLastIndex(({ role }) => role === "assistant");
  const latest = messages.slice(Math.max(lastAnswer, 0) + 1).flatMap(({ content }) => blocksOf(content));
  return {
    model: body.model,
    system: textsOf(body.system).join("\n\n"),
    opening: opening.join("\n\n"),
    brief: opening.at(-1) ?? "",
    images: blocksOf(messages[0].content)
      .filter(({ type }) => type === "image")
      .map(({ source }) => ({ mediaType: source.media_type, image: Buffer.from(source.data, "base64") })),
    tools: (body.tools ?? []).map(({ name }: Json) => name),
    turn: messages.filter(({ role }) => role === "assistant").length,
    results: latest.map((block) => ({
      text: textsOf(block.type === "tool_result" ? block.content : [block]).join("\n"),
      isError: block.is_error === true,
    })),
    body,
  };
}
