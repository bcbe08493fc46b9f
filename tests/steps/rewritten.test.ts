import { expect, test } from "vitest";
import { mergeWork } from "../../src/steps/rewritten.ts";
import { checkout } from "../support/repository.ts";

test("work brings in its own change, and nothing that a force-push dropped", async () => {
  const { main, commit, repository } = checkout({ "a.txt": "a\n" });
  const base = commit({ "dropped.txt": "wrong\n" });
  const work = { base, commit: commit({ "work.txt": "work\n" }) };
  const mergedOn = async (parent: string, edits: Record<string, string>) => {
    const head = await repository.commitEdits(parent, edits, "Change");
    const { tree, conflicts, parents } = await mergeWork(repository, head, work);
    return { files: (await repository.listFiles(tree)).join(" "), conflicts, others: parents.slice(1) };
  };
  const own = { "own.txt": "mine\n" };
  expect(await mergedOn(base, own)).toEqual({
    files: "a.txt dropped.txt own.txt work.txt",
    conflicts: [],
    others: [work.commit],
  });
  expect(await mergedOn(main, own)).toEqual({ files: "a.txt own.txt work.txt", conflicts: [], others: [] });
  expect((await mergedOn(main, { "work.txt": "mine\n" })).conflicts).toEqual(["work.txt"]);
});
