// pdlc wrote these files. If a test here fails, mend the reader: people's repositories hold files like them.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { decide } from "../../src/director/decide.ts";
import { isGreen, running, spentUsd } from "../../src/run/history.ts";
import { readEntries, writeEntries } from "../../src/run/serialise.ts";
import { fold } from "../../src/run/state.ts";
import { parseFlows } from "../../src/spec/flows.ts";
import { readContext } from "../../src/spec/product-context.ts";
import { readSpec } from "../../src/spec/spec.ts";
import { publication } from "../../src/view/publication.ts";

const at = (file: string) => new URL(`../fixtures/v1/${file}`, import.meta.url);
const read = (file: string) => readFileSync(at(file), "utf8");
const SPEC = ".pdlc/specs/1-loyalty-points";

test("a run log of version 1 opens whole, means what it meant, and is written back as it was", () => {
  const text = read("log.jsonl");
  const entries = readEntries("log", text);
  expect(entries).toMatchObject(
    text
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );
  expect(writeEntries(entries)).toBe(text);

  const state = fold(entries)!;
  expect(state).toMatchObject({ pullState: "merged", budgetUsd: 12 });
  expect(state.findings.map(({ id, status }) => `${id} ${status}`)).toEqual(["F1 fixed", "F2 dismissed"]);
  expect([isGreen(state), running(state)]).toEqual([true, []]);
  expect(spentUsd(state)).toBeCloseTo(0.10348, 4);

  const config = parseConfig(read(".pdlc/config.yml"));
  expect(decide(state, { config, month: { start: 0, elsewhereUsd: 0 } }, "lease")).toEqual([]);
  const { posts } = publication(state, config, { url: "https://github.example.test/acme/shop" });
  const said = JSON.stringify(posts, (_key, value) => (typeof value === "function" ? value() : value));
  for (const words of ["Merged", "Half a euro earns a whole point", "Acceptance passed"]) expect(said).toContain(words);
});

test("a .pdlc folder of version 1 opens whole", () => {
  expect(parseConfig(read(".pdlc/config.yml"))).toMatchObject({
    reports: { junit: ["junit.xml"], coverage: ["lcov.info"] },
    limits: { budgetUsd: 10 },
  });
  expect(readContext(read(".pdlc/product-context.md"), 0, Date.UTC(2028, 0, 2))).toEqual({ tier: 0, staleDays: 365 });

  const files = readdirSync(at(SPEC)).map((name) => [`${SPEC}/${name}`, read(`${SPEC}/${name}`)] as const);
  const { criteria, tasks } = readSpec(SPEC, new Map(files));
  expect(criteria.map(({ id }) => id)).toEqual(["1.1", "1.2", "2.1"]);
  expect(tasks).toMatchObject([
    { done: true, criteria: ["1.1", "1.2"], files: ["src/points.js", "test/points.test.js"] },
    { done: true, criteria: ["2.1"], complexity: "low" },
  ]);

  const { flows } = parseFlows("flows", read(".pdlc/flows/1-loyalty-points.yml"));
  expect(Object.fromEntries(flows.map(({ id, tests, manual }) => [id, manual ?? tests]))).toEqual({
    earn: ["earns a point for each whole euro"],
    "negative-price": ["refuses a negative price"],
    wording: "The error must read kindly.",
    gold: ["turns gold at 100 points"],
  });
});
