import { checkStrictSchemas } from "./schema-rules.ts";
import { blocksOf, type Json, MODELS, need, OUTPUT_TOKENS } from "./wire.ts";

const FIELDS = new Set(
  "model max_tokens messages system tools tool_choice thinking output_config stream stop_sequences metadata cache_control diagnostics inference_geo service_tier".split(
    " ",
  ),
);
const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
const BLOCKS: Record<string, string[]> = {
  user: ["text", "image", "document", "tool_result"],
  assistant: ["text", "thinking", "redacted_thinking", "tool_use"],
  system: ["text"],
};
const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638/,
  "image/webp": /^52494646.{8}57454250/,
};
const IMAGE_BYTES = 5 * 1024 * 1024;

/** Throws what the real API answers to a request that is wrong in itself. */
export function checkRequest(body: Json): void {
  for (const field of Object.keys(body)) need(FIELDS.has(field), `${field}: Extra inputs are not permitted`);
  need(Object.hasOwn(MODELS, body.model), `model: ${body.model}`, 404);
  const { max_tokens: maxTokens, thinking, tool_choice: choice, output_config: output, messages } = body;
  need(Number.isInteger(maxTokens) && maxTokens >= 0 && maxTokens <= OUTPUT_TOKENS, "max_tokens: not in range");
  need(!thinking || (thinking.type === "adaptive" && !("budget_tokens" in thinking)), "thinking: must be adaptive");
  need(!choice || ["auto", "none"].includes(choice.type), "tool_choice: this model cannot be forced to use a tool");
  need(!output?.effort || EFFORTS.includes(output.effort), "output_config.effort: not a known level");
  checkTools(body.tools ?? []);
  checkStrictSchemas(body);
  for (const block of blocksOf(body.system)) checkBlock(block, "system", "system");
  need(Array.isArray(messages) && messages[0]?.role === "user", "messages: the first must be the user's");
  messages.forEach((_message, index) => checkMessage(messages, index));
}

function checkTools(tools: Json[]): void {
  need(new Set(tools.map(({ name }) => name)).size === tools.length, "tools: names must be unique");
  for (const { name, input_schema: schema } of tools) {
    need(/^[\w-]{1,128}$/.test(name ?? ""), `tools: '${name}' is not a valid name`);
    need(schema?.type === "object", `tools: the input_schema of ${name} must be of type object`);
  }
}

function checkMessage(messages: Json[], index: number): void {
  const { role, content } = messages[index];
  const at = `messages.${index}`;
  const blocks = blocksOf(content);
  need(blocks.length > 0, `${at}: content must not be empty`);
  blocks.forEach((block, place) => checkBlock(block, role, `${at}.content.${place}`));
  need(blocks.at(-1).type !== "thinking", `${at}: the final block cannot be thinking`);

  const results = blocks.filter(({ type }) => type === "tool_result");
  const open = callsOf(messages[index - 1]);
  for (const { tool_use_id: id } of results) need(open.delete(id), `${at}: unexpected tool_use_id ${id}`);
  need(open.size === 0, `${at}: tool_use ids were found without tool_result blocks: ${[...open].join(", ")}`);
  need(
    results.every((result, place) => blocks[place] === result),
    `${at}: tool_result blocks must come first`,
  );
  if (index === messages.length - 1) need(callsOf(messages[index]).size === 0, `${at}: tool_use without tool_result`);
}

function callsOf(message: Json): Set<string> {
  return new Set(blocksOf(message?.content).flatMap((block) => (block.type === "tool_use" ? [block.id] : [])));
}

function checkBlock(block: Json, role: string, at: string): void {
  need(BLOCKS[role]?.includes(block.type), `${at}: a ${block.type} block cannot stand in a ${role} message`);
  if (block.type === "text") {
    need(block.text?.trim(), `${at}: text blocks must hold more than white space`);
    need(!/\p{Surrogate}/u.test(block.text), "The request body is not valid JSON: unpaired surrogate");
  }
  if (block.type === "thinking") need(!block.cache_control, `${at}: a thinking block cannot be a cache breakpoint`);
  if (block.type === "tool_result") {
    need(!block.is_error || block.content?.length > 0, `${at}: content cannot be empty if is_error is true`);
    for (const inner of blocksOf(block.content || [])) checkBlock(inner, role, at);
  }
  if (block.type === "image") {
    const { media_type: type, data } = block.source;
    const source = `${at}.image.source.base64`;
    need(data.length <= IMAGE_BYTES, `${source}: image exceeds 5 MB maximum`);
    const start = Buffer.from(data.slice(0, 16), "base64").toString("hex");
    need(SIGNATURES[type]?.test(start), `${source}: image does not match the provided media type ${type}`);
    need(longestSide(data) <= 8000, `${source}.data: image dimensions exceed max allowed size: 8000 pixels`);
  }
}

/** Only a PNG is measured. */
function longestSide(data: string): number {
  const head = Buffer.from(data.slice(0, 32), "base64");
  const isMeasured = head.length === 24 && head.toString("latin1", 12, 16) === "IHDR";
  return isMeasured ? Math.max(head.readUInt32BE(16), head.readUInt32BE(20)) : 0;
}
