import { expect, test } from "vitest";
import { parseCommand } from "../../src/run/commands.ts";

test.each([
  ["/pdlc fix\r\nhandle empty carts", { name: "fix", argument: "handle empty carts" }],
  ["\uFEFF  /PDLC   Status ", { name: "status", argument: "" }],
  ["Thanks!\n\n/pdlc answer One shop.\nFor now.", { name: "answer", argument: "One shop.\nFor now." }],
  ["```\n/pdlc cancel\n```\n/pdlc approve.", { name: "approve", argument: "" }],
  ["/pdlc", { name: "help", argument: "" }],
  ["/pdlc stauts", { name: "unknown", word: "stauts", suggestion: "status" }],
  ["/pdlc constructor", { name: "unknown", word: "constructor", suggestion: undefined }],
])("%j is a command", (comment, command) => {
  expect(parseCommand(comment)).toEqual(command);
});

test.each([
  "> /pdlc cancel",
  "`/pdlc cancel`",
  "    /pdlc cancel",
  "~~~\n/pdlc cancel\n~~~",
  "````\n```\n/pdlc cancel\n````",
  "<!--\n/pdlc cancel\n-->",
  "<pre>\n/pdlc cancel\n</pre>",
  "Try /pdlc cancel",
  "/pdlcs cancel",
])("%j is not", (comment) => {
  expect(parseCommand(comment)).toBeUndefined();
});
