import { copyFile } from "node:fs/promises";
import path from "node:path";
import { unique } from "../core/lists.ts";
import { findCheckout } from "../evidence/checkout.ts";
import { Git } from "../git/git.ts";
import { Repository } from "../git/repository.ts";
import { isTelling, type Project, projectOf } from "./project.ts";

/** A person's files as they are now, committed or not, in a repository of pdlc's own. */
export interface Snapshot {
  top: string;
  git: Git;
  repository: Repository;
  commit: string;
  project: Project;
}

const INSTALLED = /(^|\/)(node_modules|\.venv|venv|__pycache__|target)\/|\/$/;

export async function takeSnapshot(cwd: string, scratch: string): Promise<Snapshot> {
  const { top, commonDir } = await findCheckout(cwd);
  const git = new Git(top);
  const repository = Repository.create(path.join(scratch, "repository"), new Repository(commonDir));
  await copyFile(path.join(commonDir, "shallow"), path.join(repository.gitDir, "shallow")).catch(() => {});
  const [head, entries, edited, untracked] = await Promise.all([
    git.text(["rev-parse", "--verify", "--quiet", "HEAD"], { answers: [1] }),
    git.text(["ls-files", "-z", "--stage"]),
    git.list(["diff-files", "-z", "--name-only", "--ignore-submodules=all"]),
    git.list(["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const own = new Git(top, { GIT_DIR: repository.gitDir, GIT_WORK_TREE: top });
  const changed = unique([...edited, ...untracked.filter((file) => !INSTALLED.test(file))]);
  await own.run(["update-index", "-z", "--index-info"], { input: entries });
  await own.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
    input: changed.map((file) => `${file}\0`).join(""),
  });
  const commit = await repository.commit(await own.text(["write-tree"]), head ? [head] : [], "The working tree");
  const files = await repository.listFiles(commit);
  const texts = await repository.readFiles(commit, files.filter(isTelling));
  return { top, git, repository, commit, project: projectOf(files, texts) };
}
