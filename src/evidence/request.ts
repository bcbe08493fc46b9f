import type { Config } from "../config/schema.ts";
import type { Approval } from "../gate/report.ts";
import type { Repository } from "../git/repository.ts";
import type { Runner } from "../sandbox/runner.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Merged } from "./change.ts";
import type { ResultStore } from "./results.ts";

export interface JudgeRequest {
  repository: Repository;
  /** The commit at the base branch's tip. Its configuration rules, and the merge base is found from it. */
  base: string;
  head: string;
  scratch: string;
  /** The machine is thrown away afterwards, so nothing need be removed. */
  isThrowaway?: boolean;
  openRunner: (config: Config) => Promise<Runner>;
  isApproved: (approval: Approval) => boolean;
  /** Only the base's results are ever read from it. */
  results: ResultStore;
  /** Whether to store HEAD's results too, for when it becomes a base. Only for a person's own code. */
  keepsHead?: boolean;
  /** On a pdlc PR: the name of the spec that it must carry. */
  requireSpec?: string;
  /** Merged changes that this one may revert. Each is verified by its content. */
  reverts?: readonly Merged[];
  /** Reconcile every spec, carried or not. */
  all?: boolean;
  /** Fills a new workspace before anything runs in it. */
  furnish?: (workspace: Workspace, config: Config) => Promise<void>;
  /** Told what the gate is about to do. */
  onStep?: (text: string) => void;
  signal?: AbortSignal;
}
