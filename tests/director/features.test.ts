import { describe, expect, test } from "vitest";
import { resultFor } from "../../src/director/verdict.ts";
import type { Prerequisite } from "../../src/run/family.ts";
import { foundationOf, inheritedEquipment } from "../../src/run/stack.ts";
import { featureFaults, orderFeatures } from "../../src/spec/features.ts";
import { familyComment } from "../../src/view/family.ts";
import { phaseOf } from "../../src/view/phase.ts";
import { batch, type Endings, Log, plan } from "../support/log.ts";

const draft = (title: string, rest: object = {}) => ({
  title,
  description: "",
  criteria: [] as string[],
  files: [`src/${title}.js`],
  after: [] as number[],
  ...rest,
});

const SPLIT: Endings = {
  design: () => ({ plan: plan([batch("b1"), batch("b2"), batch("b3")]) }),
  split: () => ({ features: orderFeatures([draft("a"), draft("b"), draft("c", { after: [1] })]), reason: "Three." }),
  delegate: () => ({ issues: [3, 4, 5] }),
};
const tooBig = (endings: Endings = {}) =>
  new Log({ config: "limits:\n  splitTasks: 2", endings: { ...SPLIT, ...endings } });

describe("splitting", () => {
  test("is proposed only above the limit, and a person may go on without it", () => {
    expect(new Log({ config: "limits:\n  splitTasks: 3", endings: SPLIT }).play()).toContain("build:b1");
    const log = tooBig();
    expect(log.play()).not.toContain("build:b1");
    expect(log.state.waiting?.reason).toBe("too-big");
    log.command("/pdlc approve");
    expect(log.play()).toContain("build:b3");
    expect(log.command("/pdlc split")).toContain("too late");
  });

  test("ends the parent's own work", () => {
    const log = tooBig();
    log.play();
    log.command("/pdlc split");
    expect(log.play()).toEqual(["split", "delegate"]);
    expect(phaseOf(log.state).title).toBe("Split into 3 issues");
    expect(log.command("/pdlc revise More.")).toContain("#3, #4 and #5");
    expect(log.play()).toEqual([]);
  });

  test("that finds no parts leaves the choice with the person", () => {
    const log = tooBig({ split: () => ({ features: [], reason: "It is one piece." }) });
    log.play();
    log.command("/pdlc split");
    expect(log.play()).toEqual(["split"]);
    expect(log.state.waiting?.reason).toBe("too-big");
  });

  test("flags parts whose own plans turn out to share a file, unless they are in order", () => {
    const parent = tooBig();
    parent.command("/pdlc split");
    parent.play();
    const part = new Log();
    part.play("build:b1");
    const comment = familyComment(parent.state, new Map([3, 4, 5].map((number) => [number, part.state])));
    expect(comment.match(/#\d and #\d(?= run side by side.*`src\/b1.js`)/g)).toEqual(["#3 and #4", "#4 and #5"]);
  });
});

describe("features", () => {
  const criteria = ["1.1", "1.2"].map((id) => ({ id, text: "" }));
  const [a, b] = [draft("a", { criteria: ["1.1"] }), draft("b", { criteria: ["1.2"] })];

  test.each([
    [[a, b], /^$/],
    [[], /^$/],
    [[{ ...a, criteria: ["1.1", "1.2"] }], /at least two/],
    [[a, { ...b, title: " A" }], /title of its own/],
    [[{ ...a, after: [2] }, b], /earlier in the list/],
    [[a, { ...b, after: [2] }], /earlier in the list/],
    [[a, { ...b, criteria: ["1.1", "1.2"] }], /1.1 is in 2 features/],
    [[a, { ...b, criteria: ["9.9"] }], /9.9, which is no criterion.*1.2 is in 0 features/s],
  ])("are checked by code: %#", (features, fault) => {
    expect(featureFaults(features, criteria).join("\n")).toMatch(fault);
  });

  test("that share a file or a folder are put in order, with no edge that others imply", () => {
    const ordered = orderFeatures([
      draft("a"),
      draft("b", { files: ["./src/A.js"] }),
      draft("c", { files: ["docs/c.md"] }),
      draft("d", { files: ["src/*.js"] }),
    ]);
    expect(ordered.map(({ after }) => after)).toEqual([[], [1], [], [2]]);
  });
});

describe("stacking", () => {
  const at = (number: number, standing: Prerequisite["standing"], head = "one"): Prerequisite => ({
    number,
    standing,
    ...(["converged", "merged"].includes(standing) && {
      work: { branch: `pdlc/${number}-x`, head, spec: "", equipped: [`equipped-${number}`] },
    }),
  });
  const see = (log: Log, ...prerequisites: Prerequisite[]) =>
    log.add({ type: "prerequisites.seen", prerequisites }).play();
  const foundation = (on: Prerequisite[], nth: number) => ({
    commit: `foundation-${nth}`,
    branch: on.find(({ standing }) => standing === "converged")?.work?.branch ?? "main",
  });
  const dependant = () =>
    new Log({
      endings: {
        stack: ({ on }, nth) => ({ foundation: foundation(on, nth), conflicts: [] }),
        retarget: ({ base }) => ({ base }),
      },
    });
  const stacked = () => {
    const log = dependant();
    see(log, at(7, "converged"));
    return log.add({ type: "pull.changed", state: "open", base: "pdlc/7-x" });
  };

  test("starts nothing until every prerequisite has converged, and asks for no gate while stacked", () => {
    const log = dependant();
    expect(see(log, at(7, "converged"), at(8, "working"))).toEqual([]);
    expect(log.state.waiting).toMatchObject({ reason: "prerequisite", issues: [8] });
    expect(see(log, at(7, "converged"), at(8, "merged")).slice(0, 2)).toEqual(["stack", "branch"]);
    expect(log.state).toMatchObject({ finished: expect.anything() });
    expect(log.state.gateRequest).toBeUndefined();
    expect(inheritedEquipment(log.state)).toEqual(["equipped-7"]);
  });

  test("stays put while a prerequisite is reworked, and then follows it", () => {
    const log = stacked();
    expect(see(log, at(7, "working"))).toEqual([]);
    expect(log.state.waiting).toBeUndefined();
    expect(see(log, at(7, "converged", "two"))).toEqual(["stack", "retarget"]);
  });

  test("moves to the trunk after the merge, keeps its reviews and is judged", () => {
    const log = stacked();
    expect(see(log, at(7, "merged"))).toEqual(["stack", "retarget"]);
    expect(log.state).toMatchObject({ base: "main", gateRequest: { head: log.state.head } });
    expect(foundationOf(log.state)).toBeUndefined();
  });

  test("never passes while it holds a prerequisite's work, whatever its base", () => {
    const { state } = stacked().add({ type: "pull.changed", state: "open", base: "main" });
    const pull = { head: state.head!, base: "main", isOwn: true };
    expect(resultFor({ pull, isStacked: false, run: state, judgement: "ahead" }).state).toBe("pending");
  });

  test("stops when a prerequisite is closed, and goes on when it is reopened or waived", () => {
    const log = stacked();
    see(log, at(7, "closed"));
    expect(log.state).toMatchObject({ waiting: { reason: "orphaned" }, finished: undefined });
    expect(see(log, at(7, "converged"))).toEqual([]);
    expect(log.state).toMatchObject({ waiting: undefined, finished: expect.anything() });
    see(log, at(7, "closed"));
    log.command("/pdlc approve");
    expect(log.play()).toEqual(["stack", "retarget"]);
    expect(log.state.base).toBe("main");
  });

  test("has an Actor settle a conflict with the new base, and has that reviewed", () => {
    const log = stacked();
    log.endings.stack = ({ on }, nth) => ({ foundation: foundation(on, nth), conflicts: ["src/b1.js"] });
    expect(see(log, at(7, "merged")).join(" ")).toMatch(/^stack build:stack:\S+ integrate:\S+ retarget .*review:final/);
  });

  test("says so when prerequisites conflict with each other, and tries again when one moves", () => {
    const log = dependant();
    log.endings.stack = () => ({ conflicts: ["src/both.js"] });
    expect(see(log, at(7, "converged"), at(8, "converged"))).toEqual(["stack"]);
    expect(log.state.waiting?.cause).toBe("This builds on #7 and #8, whose changes conflict in src/both.js.");
    expect(see(log, at(7, "merged"), at(8, "converged", "two"))).toEqual(["stack"]);
  });
});
