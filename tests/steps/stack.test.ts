import { join } from "node:path";
import { expect, test } from "vitest";
import { type FileEdits, Repository } from "../../src/git/repository.ts";
import type { Prerequisite } from "../../src/run/family.ts";
import { foundationOf } from "../../src/run/stack.ts";
import type { StepContext } from "../../src/steps/context.ts";
import { stack } from "../../src/steps/stack.ts";
import { Workshop } from "../../src/steps/workshop.ts";
import { Log } from "../support/log.ts";
import { scratchFolder } from "../support/repository.ts";

const at = (number: number, standing: Prerequisite["standing"], head: string, equipped: string[] = []) => ({
  number,
  standing,
  work: { branch: `pdlc/${number}-x`, head, spec: "", equipped },
});

/** A run in a real repository, which takes `stack` steps and commits of its own. */
async function dependant() {
  const repository = Repository.create(join(scratchFolder(), "code.git"));
  const commit = (parent: string, edits: FileEdits) => repository.commitEdits(parent, edits, "Change");
  const root = await repository.commit(await repository.editTree(undefined, { "package.json": "{}" }), [], "Start");
  const log = new Log();
  const move = (head: string) => log.add({ type: "branch.moved", head, digest: "", byPerson: true });
  const base = (trunk: string) => foundationOf(log.state) ?? trunk;
  return {
    repository,
    root,
    log,
    commit,
    write: async (edits: FileEdits) => move(await commit(log.state.head ?? base(root), edits)),
    read: (file: string) => repository.readFile(log.state.head!, file),
    own: async (trunk: string) => {
      const head = log.state.head!;
      const changed = await repository.changedFiles(await repository.mergeBase(base(trunk), head), head);
      return changed.map(({ path }) => path);
    },
    restack: async (trunk: string, ...on: Prerequisite[]) => {
      const { state } = log;
      const [id, step] = [`s${state.steps.length}`, { kind: "stack", on } as const];
      const context = { state, repository, trunk, head: state.head, resolve: (name) => repository.resolve(name) };
      const { outcome, land } = await stack(step, context as StepContext);
      log.add({ type: "step.started", id, step, allowanceUsd: 0, lease: "" });
      log.add({ type: "step.finished", id, outcome, costUsd: 0, agents: 0 });
      if (land) move(land);
      return outcome;
    },
  };
}

test("a squashed prerequisite makes no conflict, though the run and the trunk both changed its files", async () => {
  const { root, commit, write, read, own, restack } = await dependant();
  const a = await commit(root, { "a.js": "one", "b.js": "one" });
  expect((await restack(root, at(7, "converged", a))).foundation).toEqual({ commit: a, branch: "pdlc/7-x" });
  await write({ "a.js": "mine" });
  const trunk = await commit(await commit(root, { "a.js": "one", "b.js": "one" }), { "b.js": "later", "c.js": "" });
  expect(await restack(trunk, at(7, "merged", a))).toMatchObject({ foundation: { branch: "main" }, conflicts: [] });
  expect([await read("a.js"), await read("b.js")]).toEqual(["mine", "later"]);
  expect(await own(trunk)).toEqual(["a.js"]);
});

test("a prerequisite that is rewritten is replaced, and one that is dropped is taken out", async () => {
  const { root, commit, write, read, own, restack } = await dependant();
  await restack(root, at(7, "converged", await commit(root, { "a.js": "one", "old.js": "" })));
  await write({ "mine.js": "" });
  await restack(root, at(7, "converged", await commit(root, { "a.js": "two" })));
  expect([await read("a.js"), await read("old.js"), await own(root)]).toEqual(["two", undefined, ["mine.js"]]);
  await restack(root);
  expect([await read("a.js"), await own(root)]).toEqual([undefined, ["mine.js"]]);
});

test("a run that is linked after it began keeps the trunk that it had", async () => {
  const { root, log, commit, write, read, own, restack } = await dependant();
  const trunk = await commit(root, { "later.js": "later" });
  log.add({ type: "branch.moved", head: trunk, digest: "", byPerson: false });
  await write({ "mine.js": "" });
  await restack(trunk, at(7, "converged", await commit(root, { "a.js": "one" })));
  expect([await read("a.js"), await read("later.js"), await own(trunk)]).toEqual(["one", "later", ["mine.js"]]);
});

test("prerequisites in a chain need no branch of their own, and real conflicts are reported", async () => {
  const { root, commit, write, restack } = await dependant();
  const a = await commit(root, { "a.js": "one" });
  const b = await commit(a, { "a.js": "two" });
  const squashed = await commit(await commit(root, { "a.js": "draft" }), { "a.js": "one" });
  expect((await restack(squashed, at(7, "merged", a), at(8, "converged", b))).foundation?.branch).toBe("pdlc/8-x");
  const rival = await commit(root, { "a.js": "rival" });
  expect(await restack(root, at(8, "converged", b), at(9, "converged", rival))).toEqual({
    kind: "stack",
    conflicts: ["a.js"],
  });
  await write({ "a.js": "mine" });
  const moved = await restack(root, at(8, "converged", await commit(b, { "a.js": "three" })));
  expect(moved).toMatchObject({ foundation: { branch: "pdlc/8-x" }, conflicts: ["a.js"] });
});

test("the set-up of a stacked run holds what was approved for its prerequisite, and none of its Actors' work", async () => {
  const { repository, root, log, commit, write, restack } = await dependant();
  const approved = await commit(root, { "package.json": "approved" });
  const built = await commit(approved, { "package.json": "with an install hook", "hook.js": "" });
  await restack(root, at(7, "converged", built, [approved]));
  await write({ "mine.js": "" });
  const { state, policy } = log;
  const workshop = new Workshop(repository, undefined as never, "");
  const trusted = await workshop.trustedCommit({ state, config: policy.config, trunk: root, head: state.head! });
  expect(await repository.treeOf(trusted)).toBe(await repository.treeOf(approved));
});
