import { type BatchWork, type Rehearsed, rehearseBatch } from "../evidence/batch.ts";
import type { StepContext } from "./context.ts";

/**
 * Runs a proof's tests while the model thinks about its next turn, in case that turn is its last. They run in another
 * workspace, so the Actor never notices, and whatever goes wrong here only leaves the runs to the proof itself.
 */
export class Rehearsal {
  readonly #context: StepContext;
  readonly #against: Pick<BatchWork, "base" | "trunk">;
  #rehearsed: Rehearsed | undefined;
  #stop = new AbortController();

  constructor(context: StepContext, against: Pick<BatchWork, "base" | "trunk">) {
    this.#context = context;
    this.#against = against;
  }

  begin(tree: string): void {
    this.end();
    const context = this.#context;
    const { config, workshop } = context;
    this.#stop = new AbortController();
    const signal = AbortSignal.any([this.#stop.signal, context.signal]);
    const rehearsed: Rehearsed = { runs: new Map(), trials: new Map() };
    this.#rehearsed = rehearsed;
    workshop.aside(context, this.#against.base, signal, async (workspace) => {
      await workspace.worktree.show(tree);
      await rehearseBatch({ ...this.#against, workspace, config, tree, signal }, rehearsed).catch((error: unknown) => {
        // A stopped command has ended by now, so the workspace can serve again.
        if (error !== signal.reason) throw error;
      });
    });
  }

  /** Stops, and hands over the runs that are complete. Each serves once. */
  end(): Rehearsed | undefined {
    const rehearsed = this.#rehearsed;
    this.#stop.abort();
    this.#rehearsed = undefined;
    return rehearsed;
  }
}
