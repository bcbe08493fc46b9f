import { expect, test } from "vitest";
import { Memory } from "../../src/app/memory.ts";
import { masker } from "../../src/core/mask.ts";
import { renewing } from "../../src/github/renewal.ts";
import { landsReviewedWork } from "../../src/log/reviewed-store.ts";
import { keyOfPress, pressOfKey } from "../../src/run/buttons.ts";
import { relocated } from "../../src/steps/citations.ts";
import { checkDetail } from "../../src/view/check.ts";

test("a token from minute 0 is not the one used at minute 70, and a server that is away for a while costs nothing", async () => {
  let [minute, isUp] = [0, true];
  const failures: unknown[] = [];
  const secrets: string[] = [];
  const mask = masker(secrets);
  const get = async () => {
    if (!isUp) throw new Error("The server is away.");
    secrets.push(`from-${minute}`);
    return { token: `from-${minute}`, seconds: 3600, app: { id: 1, login: "pdlc[bot]" } };
  };
  const { token } = await renewing(get, { now: () => minute * 60_000 }, (error) => failures.push(error));
  const at = (then: number) => {
    minute = then;
    return token();
  };

  expect(await at(29)).toBe("from-0");
  expect(await Promise.all([at(70), at(70)])).toEqual(["from-70", "from-70"]);
  expect(secrets).toEqual(["from-0", "from-70"]);
  expect(mask("from-0 from-70")).toBe("*** ***");
  isUp = false;
  expect(await at(120)).toBe("from-70");
  expect(failures).toHaveLength(1);
  await expect(at(131)).rejects.toThrow("away");
  isUp = true;
  expect(await at(132)).toBe("from-132");
});

test("only the retrospective, or a commit that leaves the finished change as it was, is pushed as the App", () => {
  const log = (...events: object[]): any[] => events.map((event) => ({ event }));
  const moved = (digest: string, byPerson = false) => ({ type: "branch.moved", digest, byPerson });
  const step = (kind: string) => ({ type: "step.finished", outcome: { kind } });
  const finished = log({ type: "run.finished", digest: "a" });

  expect(landsReviewedWork([], log(moved("a"), step("retro")))).toBe(true);
  expect(landsReviewedWork(finished, log(moved("a"), step("integrate")))).toBe(true);
  expect(landsReviewedWork(finished, log(moved("b"), step("integrate")))).toBe(false);
  expect(landsReviewedWork([], log(moved("a"), step("integrate")))).toBe(false);
  expect(landsReviewedWork(finished, log(moved("a", true)))).toBe(false);
  expect(landsReviewedWork(finished, log(step("build")))).toBe(false);
});

test("a press names its person whatever their login, and can give no other command", () => {
  const press = { check: 5_000_000_001, name: "fix", by: "maya-fix-7_acme" } as const;
  expect(pressOfKey(keyOfPress(press))).toEqual(press);
  expect(pressOfKey("pressed-1-override-maya")).toBeUndefined();
});

test("a finding's annotation follows its lines, and goes when they do", () => {
  const finding = { file: "a.js", start: 1, end: 2, quote: "one();\ntwo();" };
  expect(relocated(finding, "one();\r\ntwo();\r\n")).toBe(finding);
  expect(relocated(finding, "\n\n  one();\n  two();\n")).toMatchObject({ start: 3 });
  expect(relocated(finding, "one();\nthree();\n")).toBeUndefined();
  expect(relocated(finding, undefined)).toBeUndefined();
});

test("the server remembers an answer, but not a failure", async () => {
  const memory = new Memory<number>(() => 60_000);
  await expect(memory.get("a", () => Promise.reject(new Error("No.")))).rejects.toThrow("No.");
  expect(await Promise.all([1, 2].map((value) => memory.get("a", async () => value)))).toEqual([1, 1]);
  memory.forget("a");
  expect(await memory.get("a", async () => 3)).toBe(3);
});

test("a surviving mutant is annotated on its line, and pdlc's red pull request offers Try again", () => {
  const detail = (status: "fail" | "warn", isOwn = true) => {
    const survivor = { text: "`<` became `<=`", file: "src/points.js", line: 2 };
    const report: any = {
      verdict: status === "fail" ? "fail" : "pass",
      checks: [{ id: "mutation", status, summary: "A mutant survived.", problems: [survivor] }],
      tests: { passed: 1, failed: 0, skipped: 0 },
      coverage: null,
      head: "a".repeat(40),
      mergeBase: "b".repeat(40),
      criteria: [],
      approvals: [],
      uncovered: [],
      survivors: [survivor],
    };
    const result = { state: status === "fail" ? "failure" : "success", description: "" };
    const checked = { pull: { number: 2, isOwn }, isQueued: false, result, report, findings: [] };
    return checkDetail(checked, { url: "https://github.example.test/acme/shop" } as any);
  };
  const note = {
    path: "src/points.js",
    start_line: 2,
    end_line: 2,
    title: "Surviving mutant",
    message: "`<` became `<=`",
  };
  expect(detail("fail")).toMatchObject({
    annotations: [{ ...note, annotation_level: "failure" }],
    buttons: [{ label: "Try again", identifier: "resume" }],
  });
  expect(detail("warn")).toMatchObject({
    annotations: [{ ...note, annotation_level: "warning" }],
    buttons: [{ label: "Review", identifier: "review" }],
  });
  expect(detail("fail", false).buttons).toMatchObject([{ label: "Review" }]);
});
