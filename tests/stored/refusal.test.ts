import { expect, test } from "vitest";
import { readEntries, writeEntries } from "../../src/run/serialise.ts";
import { story } from "../journeys/story.ts";
import { Log } from "../support/log.ts";
import { LOYALTY_ISSUE } from "../support/shop.ts";

const log = new Log();
log.play();
const LOG = writeEntries(log.entries);
const NEWER = LOG.replace(/\{"v":1(?=.*\n$)/, '{"v":2');

test.each([
  ["is empty", "", "line 1 is not JSON"],
  ["is cut short", LOG.slice(0, -9), `line ${log.entries.length} is not JSON`],
  ["has lost its start", LOG.slice(LOG.indexOf("\n") + 1), "does not begin with the run's start"],
  ["has a wrong field", LOG.replace('"number":1', '"number":"1"'), "line 1 is no event (at event.origin.number)"],
  ["ends in a newer version", NEWER, "has format version 2, and this pdlc reads up to 1"],
])("a log that %s is refused whole", (_fault, text, cause) => {
  expect(() => readEntries("log", text)).toThrow(cause);
});

test("an append keeps the fields that a later release added", () => {
  const later = LOG.replace('"fork":false', '"fork":false,"later":true');
  expect(writeEntries([...readEntries("log", later), log.entries[1]!]).slice(0, later.length)).toBe(later);
});

test("a damaged log and a newer one are refused on their issues, once, and left as they are", async () => {
  const world = await story();
  const { github, maya } = world;
  for (const [text, said] of [
    [LOG.slice(0, -9), /refs\/pdlc\/runs\/1 is damaged: line \d+ is not JSON.*last good commit/s],
    [NEWER, /refs\/pdlc\/runs\/2 has format version 2.*Upgrade pdlc/s],
  ] as const) {
    const issue = await maya.openIssue(LOYALTY_ISSUE);
    const [ref, commit] = [`refs/pdlc/runs/${issue}`, await maya.commit(`log-${issue}`, { "log.jsonl": text })];
    await github.git("update-ref", ref, commit);
    await maya.label(issue, "pdlc");
    await world.comment("/pdlc resume", { on: issue });

    expect(world.said(issue)).toEqual([expect.stringMatching(said)]);
    expect(await github.git("rev-parse", ref)).toBe(commit);
  }
  expect([github.pulls(), world.asked()]).toEqual([[], []]);
});
