import { expect, test } from "vitest";
import { commandsFor, refusalOf } from "../../src/cli/run-commands.ts";
import { obey } from "../../src/director/obey.ts";
import type { Wait } from "../../src/run/events.ts";
import { readBacklog } from "../../src/spec/backlog.ts";
import { WAITS } from "../../src/view/phase.ts";
import { nextOf, standingText } from "../../src/view/terminal/standing.ts";
import { choicesFor } from "../../src/view/terminal/wait.ts";
import { inTerminalWords } from "../../src/view/terminal/words.ts";
import { HOW_TO_APPROVE } from "../../src/gate/approvals.ts";
import { critiques, finding, Log } from "../support/log.ts";

const ARGUMENTS = { answer: "Yes.", revise: "Less.", budget: "30", dismiss: "F1 It is meant." };
const REPORT = {
  verdict: "fail",
  head: "abc",
  mergeBase: "def",
  carriesSpec: true,
  tests: { passed: 1, failed: 0, skipped: 0 },
  coverage: null,
  checks: [
    { id: "integrity", status: "fail", summary: "It alters the gate.", fix: `Or ${HOW_TO_APPROVE}.`, problems: [] },
  ],
  approvals: [{ id: "a", kind: "judging", text: "The test script changed." }],
  criteria: [],
  uncovered: [],
  survivors: [],
} as never;

test.each(Object.keys(WAITS) as Wait["reason"][])("the wait for %s can be answered in a terminal", (reason) => {
  const log = new Log({ endings: { review: (step) => critiques(step, { skeptic: { findings: [finding()] } }) } });
  log.play("rule:spec");
  const wait = {
    key: "now",
    reason,
    cause: "It \u001b[2Jstopped.",
    fix: "Comment `/pdlc start full`.",
    findings: ["F1"],
  };
  log.add({ type: "gate.judged", verdict: { head: log.state.head!, report: REPORT, green: false, url: "" } });
  const { state } = log.add({ type: "run.waiting", wait });
  const standing = {
    state,
    budgetUsd: 20,
    isWorking: false,
    ahead: undefined,
    hasMoved: false,
    needsNumber: true,
    now: 0,
  };

  const text = standingText(standing, 100);
  expect(text).toContain("It stopped.");
  expect(text).toContain("Run `pdlc resume --path full`.");
  expect(text).not.toMatch(/`\/pdlc|comment/i);
  expect(nextOf(standing)[0]?.command).toMatch(/^pdlc resume 1/);
  for (const { verb } of choicesFor(wait)) {
    const said = { name: verb, argument: ARGUMENTS[verb] ?? "" };
    expect(refusalOf(state, said)).toBeUndefined();
    // Those two are looked at again by themselves, so their answer is the command alone.
    const least = ["setup", "monthly-cap"].includes(reason) ? 1 : 2;
    expect(obey(state, commandsFor(state, [said])[0]!).length).toBeGreaterThanOrEqual(least);
  }
});

test("the engine's advice names the terminal's commands", () => {
  expect(inTerminalWords(`Undo it, or ${HOW_TO_APPROVE}.`)).toBe("Undo it, or run `pdlc resume --approve`.");
  expect(inTerminalWords("Merge by hand and push, then comment `/pdlc resume`. See `/pdlc status`.")).toBe(
    "Merge by hand and commit, then run `pdlc resume`. See `pdlc status`.",
  );
});

test.each([
  ["as it is", (text) => text],
  ["with a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["in other case and marks", (text) => text.replace("## Backlog", "## 📋 BACKLOG:").replaceAll("- [", "* [")],
])("a backlog is read %s", (_, save) => {
  const text =
    "# To do\n## Doing\n- [ ] Not this\n## Backlog\n- [x] Done\n- [ ] Dark theme\n  for the night\n  - [ ] Icons\n```\n- [ ] Code\n```\n### Later\n- [ ] Search\n## Done\n- [ ] Nor this\n";
  expect(readBacklog(save(text))).toMatchObject([
    { title: "Dark theme", body: expect.stringMatching(/^for the night\n- Icons/) },
    { title: "Search", body: "" },
  ]);
});

test("an item keeps a number that it begins with", () => {
  expect(readBacklog("## Backlog\n- [ ] 404 page for old links\n- [ ] 2. Search\n").map(({ title }) => title)).toEqual([
    "404 page for old links",
    "Search",
  ]);
});
