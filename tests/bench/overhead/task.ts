// The peer's task: in a project of four files, read three, edit two, run the tests and finish.
import { type Asked, call, finish } from "../../fakes/claude/index.ts";
import { done, type Line, once, type Script, TWEAK, task, taskIdsOf } from "../../support/script.ts";
import { SHOP, testFile } from "../../support/shop.ts";

const OLD_TEST = `test("shows euros", () => assert.equal(price(450), "€4.50"));`;
const NEW_TEST = `test("calls nothing free", () => assert.deepEqual([price(0), price(1)], ["free", "€0.01"]));`;

export const REQUEST = { title: "Call a price of nothing free", body: "`price(0)` should give “free”." };

export const PROJECT = {
  "package.json": SHOP["package.json"],
  "src/money.js": "export const euros = (cents) => (cents / 100).toFixed(2);\n",
  "src/price.js":
    'import { euros } from "./money.js";\n\nexport function price(cents) {\n  return "€" + euros(cents);\n}\n',
  "test/price.test.js": testFile("price", "price", OLD_TEST),
};

export const TO_READ = ["src/price.js", "src/money.js", "test/price.test.js"] as const;

export const EDITS = [
  { path: "test/price.test.js", old: OLD_TEST, new: `${OLD_TEST}\n${NEW_TEST}` },
  { path: "src/price.js", old: 'return "€"', new: 'return cents === 0 ? "free" : "€"' },
];

/** All that the conversation has shown the model, less the model's own words. */
export function shownIn({ body }: Asked): string {
  const textOf = (content: any): string =>
    typeof content === "string" ? content : content.map((block: any) => textOf(block.text ?? block.content)).join("\n");
  return body.messages.flatMap(({ role, content }: any) => (role === "assistant" ? [] : textOf(content))).join("\n");
}

export const unseen = (shown: string) =>
  TO_READ.filter((path) => !PROJECT[path].split("\n").every((line) => shown.includes(line)));

/** Edits only once it has been shown all three files, and finishes only once it has been shown passing tests. */
const actor: Line = (asked) => {
  const failure = asked.results.find(({ isError }) => isError);
  if (failure) throw new Error(`The Actor was told: ${failure.text}`);
  const shown = shownIn(asked);
  if (unseen(shown).length > 0) return unseen(shown).map((path) => call("read", { path }));
  if (!shown.includes("Saved src/price.js")) return EDITS.map((edit) => call("edit", edit));
  if (!/tests pass\.|# fail 0/.test(shown)) return [call("run", { command: "node --test" })];
  const flows = [{ id: "free", covers: ["1.1"], tests: ["calls nothing free"] }];
  return [done("A price of nothing is now free.", { tasks: taskIdsOf(asked), flows })];
};

const spec = {
  summary: "A price of nothing is shown as free.",
  criteria: ["When the price is 0, the shop shall show it as free."],
  tasks: [{ ...task(REQUEST.title, "price", []), criteria: [1], after: undefined }],
};

export const SMALL_EDIT: Script = {
  ...TWEAK,
  triage: once([finish({ path: "tweak", reason: "One line.", spec })]),
  actor,
};

/** What to lay over the sample project to get this one, with pdlc installed. */
export const SMALL_PROJECT = { "README.md": null, "src/basket.js": null, "test/basket.test.js": null, ...PROJECT };

/** A request's bytes, less the task, the project's test command and the text inside each tag. The tags count. */
export function overheadBytes({ body }: Asked): number {
  const fixed = (text: string) =>
    text
      .replace(/^(<([\w-]+)[^\n]*>\n).*\n(<\/\2>)$/s, "$1$3")
      .replace(/^Task \S+:.*(\n.+)*/gm, "")
      .replace(/^(Tests run with: ).*/m, "$1");
  const messages = body.messages.map((message: any) => ({
    ...message,
    content: message.content.map((block: any) => ({ ...block, text: fixed(block.text) })),
  }));
  return Buffer.byteLength(JSON.stringify({ ...body, messages }));
}
