import { randomUUID } from "node:crypto";
import type { Remote } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";

const REF = "refs/pdlc/results";
const KEPT = 30;

/** Recent test results, by the digest of the tree and the commands that gave them. Oldest first. */
export type Results = [key: string, value: string][];

export async function loadResults(
  repository: Repository,
  remote: Remote,
): Promise<{ results: Results; version: string | undefined }> {
  const version = (await remote.fetch(repository, [REF])).get(REF);
  const lines = (version && (await repository.readFile(version, "results.txt"))) || "";
  const results = lines.split("\n").flatMap((line): Results => {
    const [key, value] = line.split(" ");
    return key && value ? [[key, Buffer.from(value, "base64").toString()]] : [];
  });
  return { results, version };
}

/** They only save time, so the writer that loses a race lets its own go. */
export async function keepResults(repository: Repository, remote: Remote, added: Results): Promise<void> {
  if (added.length === 0) return;
  const { results, version } = await loadResults(repository, remote);
  const lines = [...new Map([...results, ...added])]
    .slice(-KEPT)
    .map(([key, value]) => `${key} ${Buffer.from(value).toString("base64")}\n`);
  const tree = await repository.editTree(undefined, { "results.txt": lines.join("") });
  const commit = await repository.commit(tree, [], `Test results\n\nNonce: ${randomUUID()}\n`);
  await remote.push(repository, [{ ref: REF, commit, expected: version ?? null }]);
}
