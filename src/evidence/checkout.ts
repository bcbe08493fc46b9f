import { realpath } from "node:fs/promises";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import { Git } from "../git/git.ts";
import { History } from "../git/history.ts";
import { copyCuts } from "../git/private-copy.ts";
import { Remote } from "../git/remote.ts";
import { Repository } from "../git/repository.ts";
import { RUNS_PREFIX } from "../run/identity.ts";

/** A person's checkout, as `pdlc gate` sees it. */
export interface Checkout {
  top: string;
  /** Git's folder, shared by linked worktrees. */
  commonDir: string;
  git: Git;
  /** Sees the checkout's objects, and keeps its own writes to itself. */
  repository: Repository;
  head: string;
  base: { name: string; commit: string };
}

const DEFAULT_BASES = ["origin/HEAD", "origin/main", "main", "origin/master", "master"];

/** The checkout around `cwd`. Nothing of it is written to. */
export async function openCheckout(cwd: string, baseName: string | undefined, scratch: string): Promise<Checkout> {
  const git = new Git(cwd);
  const names = ["HEAD", ...(baseName === undefined ? DEFAULT_BASES : [baseName, `origin/${baseName}`])];
  const input = names.map((name) => `${name.replace(/\s/g, "?")}^{commit}\n`).join("");
  const [{ top, commonDir }, lookup, hasLogs] = await Promise.all([
    findCheckout(cwd),
    git.text(["cat-file", "--batch-check=%(objectname)"], { input, answers: [128] }),
    git.text(["for-each-ref", "--count=1", RUNS_PREFIX], { answers: [128] }).then(Boolean),
  ]);
  const [head, ...bases] = lookup.split("\n").map((line) => (/^[0-9a-f]{40,64}$/.test(line) ? line : undefined));
  if (!head)
    throw new PdlcError("The checkout has no commit yet.", "Commit the change: the gate judges the commit at HEAD.");
  const index = bases.findIndex((commit) => commit !== undefined);
  const [name, commit] = [names[index + 1], bases[index]];
  if (!name || !commit) {
    const cause =
      baseName === undefined
        ? "There is no origin/HEAD, main or master to compare with."
        : `"${baseName}" names no commit.`;
    throw new PdlcError(cause, "Pass `--base` with the branch that this change will merge into, fetched first.");
  }
  // The checkout's objects hold the logs of its runs, which a model's unmerged code must not read. It gets a copy.
  const mustCopy = hasLogs && (await git.text(["rev-list", "-1", "--author=^pdlc <", `${commit}..${head}`])) !== "";
  const lender = mustCopy ? undefined : new Repository(commonDir);
  const repository = Repository.create(path.join(scratch, "repository"), lender);
  const isShallow = await copyCuts(commonDir, repository);
  if (mustCopy) {
    if (!isShallow) repository.history = new History(repository.gitDir);
    await new Remote(commonDir).fetchCommits(repository, [commit, head]);
    await repository.history?.join(commit, head);
  }
  if (isShallow) await (await import("./deepen.ts")).deepen(top, repository, head, { name, commit });
  return { top, commonDir, git: new Git(top), repository, head, base: { name, commit } };
}

/** The top of the checkout around `cwd`, and git's folder. */
export async function findCheckout(cwd: string): Promise<Pick<Checkout, "top" | "commonDir">> {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const places = await new Git(cwd).run(args, { answers: [128] });
  const [top, commonDir] = places.stdout.toString().split("\n");
  if (places.code !== 0 || !top || !commonDir) {
    const [said] = places.stderr.replace(/^fatal: /, "").split("\n");
    throw new PdlcError(`Git finds no checkout here: ${said}`, "Run pdlc in a checkout that you own.");
  }
  return { top: await realpath(top), commonDir };
}
