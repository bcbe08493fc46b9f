import { symlinkSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import path from "node:path";
import { History } from "./history.ts";
import { Repository } from "./repository.ts";

export interface PrivateCopy {
  /** The code, with only as much of its past as is needed. */
  repository: Repository;
  /** Holds the run logs and the kept results, which no sandbox may read. */
  records: Repository;
}

/** Two empty repositories under `scratch`. */
export function createPrivateCopy(scratch: string): PrivateCopy {
  const repository = Repository.create(path.join(scratch, "code.git"));
  const records = Repository.create(path.join(scratch, "records.git"), repository);
  repository.history = new History(repository.gitDir);
  // The logs' repository pushes the code's commits too, so it must know where their past is cut.
  symlinkSync(path.join(repository.gitDir, "shallow"), path.join(records.gitDir, "shallow"));
  return { repository, records };
}

/** Tells a copy where a person's clone is cut, and says whether it is. Only a shallow clone has this file. */
export function copyCuts(commonDir: string, copy: Repository): Promise<boolean> {
  return copyFile(path.join(commonDir, "shallow"), path.join(copy.gitDir, "shallow")).then(
    () => true,
    () => false,
  );
}
