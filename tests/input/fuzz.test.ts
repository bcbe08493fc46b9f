// Whatever a parser is given, it answers or refuses with a cause. Seeded, so a failure comes back.
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { PdlcError } from "../../src/core/errors.ts";
import { readDiff } from "../../src/gate/change.ts";
import { COMMANDS, parseCommand } from "../../src/run/commands.ts";
import { readEntries, writeEntries } from "../../src/run/serialise.ts";
import { fold } from "../../src/run/state.ts";
import { readBacklog } from "../../src/spec/backlog.ts";
import { readContext } from "../../src/spec/product-context.ts";
import { citationFault, relocated } from "../../src/steps/citations.ts";
import { fitted } from "../../src/view/markdown.ts";
import { prose } from "../../src/view/prose.ts";
import { packEvidence, unpackEvidence } from "../../src/worker/evidence.ts";
import { Log } from "../support/log.ts";
import { checkout } from "../support/repository.ts";
import { config, productContext } from "../support/shop.ts";

const SEEDED = { seed: 20, numRuns: 300 };
const NOISE = [
  ..."\n\r\t \0`~*_[]{}<>:#&!|\"'\\-,".split(""),
  "\uFEFF",
  "\u2028",
  "\uD800",
  "🍵",
  "```",
  "<!--",
  "- [ ] ",
  "9e99",
];

/** A sample with a few stretches cut out, or replaced by noise. */
const damaged = (sample: string) =>
  fc
    .array(fc.tuple(fc.nat(sample.length), fc.nat(12), fc.constantFrom("", ...NOISE)), { minLength: 1, maxLength: 4 })
    .map((cuts) => cuts.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample));
const asWindowsSaves = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

function answer<T>(read: () => T): T | string {
  try {
    return read();
  } catch (error) {
    if (error instanceof PdlcError && error.fix) return error.message;
    throw error;
  }
}

const log = new Log();
log.play();
const LOG = writeEntries(log.entries);

test.each([
  ["a command", "Thanks!\n```\n/pdlc cancel\n```\n/pdlc fix the total\nand the label", parseCommand],
  ["the configuration", config("limits:\n  budgetUsd: 5\nsandbox:\n  env: [A, B]\n"), parseConfig],
  ["the product context", productContext(2, "2030-01-15"), (text: string) => readContext(text, 0, 2e12)],
  ["a backlog", "# To do\n\n## Backlog\n\n- [x] Old\n- [ ] New\n  - [ ] Part\n    Notes.\n", readBacklog],
  ["Markdown", "# A\n\n> - **b** [c](d) ![e](f)\n\n| g |\n|---|\n| `h` |\n\n[^1]: <i>j</i>\n", prose],
  ["a run log", LOG, (text: string) => fold(readEntries("log", text))],
])("%s, damaged, is read or refused with a cause, and alike as Windows saves it", (_name, sample, read) => {
  fc.assert(
    fc.property(damaged(sample), (text) => {
      const result = answer(() => read(text));
      if (!/[\r\uFEFF]/.test(text)) expect(answer(() => read(asWindowsSaves(text)))).toEqual(result);
    }),
    SEEDED,
  );
});

test("no comment gives a command once it is quoted or fenced", () => {
  const comments = fc.constantFrom(...Object.keys(COMMANDS)).chain((name) => damaged(`Hello\n/pdlc ${name} now\n`));
  fc.assert(
    fc.property(comments, (text) => {
      expect(parseCommand(`> ${text.replace(/\r\n?|\n/g, "\n> ")}`)).toBeUndefined();
      expect(parseCommand(`${"`".repeat(13)}\n${text}`)).toBeUndefined();
    }),
    SEEDED,
  );
});

test("a true citation holds, also after its lines move, and an invented one never does", () => {
  const line = fc.array(fc.constantFrom("a", "b(", " ", "\t", "🍵", "$&"), { maxLength: 5 }).map((all) => all.join(""));
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 8 }), fc.nat(7), fc.nat(3), (lines, skipped, more) => {
      const start = (skipped % lines.length) + 1;
      const end = Math.min(start + more, lines.length);
      const citation = { file: "a", start, end, quote: lines.slice(start - 1, end).join("\n") };
      const text = asWindowsSaves(lines.join("\n"));
      const isBlank = citation.quote.trim() === "";
      expect(citationFault(citation, text) === undefined).toBe(!isBlank);
      expect(citationFault({ ...citation, quote: `${citation.quote}z` }, text)).toBeDefined();
      expect(relocated(citation, `c\nc\n${text}`) === undefined).toBe(isBlank);
    }),
    SEEDED,
  );
});

test("git's diff of any files gives back the lines that were added, at their numbers", async () => {
  const rows = [
    "diff --git a/x b/x",
    "@@ -1 +1 @@",
    "--- a/x",
    "++ b/x",
    "\\ No newline",
    "Binary files ",
    ":1 ",
    "",
    "a",
  ];
  const texts = fc.array(fc.constantFrom(...rows), { maxLength: 8 }).map((lines) => lines.join("\n"));
  const pairs = fc.sample(fc.tuple(texts, texts), { seed: 20, numRuns: 120 });
  const side = (which: number) => Object.fromEntries(pairs.map((pair, index) => [`f "${index}\n`, pair[which]!]));
  const [before, after] = [side(0), side(1)];
  const { main, commit, repository } = checkout(before);
  const changes = readDiff(await repository.diff(main, commit(after), { context: 0 }));

  expect(changes).toHaveLength(pairs.filter(([one, other]) => one !== other).length);
  const linesOf = (text = "") => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));
  for (const { path, added, removed } of changes) {
    const lines = linesOf(after[path]);
    expect(added).toEqual(added.map(({ line }) => ({ line, text: lines[line - 1] })));
    expect(lines.length - added.length).toBe(linesOf(before[path]).length - removed.length);
  }
});

test("damaged evidence never throws, and never speaks for another commit", () => {
  const evidence = { commit: "abc", judgements: [{ pull: 1, base: "main", seq: 4, error: "No tests." }], results: [] };
  const packed = packEvidence(evidence);
  expect(unpackEvidence(packed, "abc")).toEqual(evidence);
  fc.assert(
    fc.property(damaged(packed), (text) => {
      expect(unpackEvidence(text, "abc").judgements.filter(({ report }) => report)).toEqual([]);
      expect(unpackEvidence(text, "other").judgements).toEqual([]);
    }),
    SEEDED,
  );
});

test("a comment that is too long is cut between lines, never inside a code span", () => {
  const lines = fc.array(fc.constantFrom("", "word", "see `@maya and more`"), { maxLength: 30 });
  fc.assert(
    fc.property(lines, fc.integer({ min: 10, max: 200 }), (all, limit) => {
      const text = fitted(all.join("\n"), limit);
      expect(text.length).toBeLessThanOrEqual(limit);
      expect(text.split("\n").filter((line) => ![...all, "", "…"].includes(line))).toEqual([]);
    }),
    SEEDED,
  );
});
