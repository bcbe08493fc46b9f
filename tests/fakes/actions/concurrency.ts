import { type Contexts, interpolate } from "./expressions.ts";
import type { Concurrency } from "./workflow.ts";

interface Member {
  cancel: () => void;
  admit: (admitted: boolean) => void;
}

/** A group runs one member and keeps one waiting. A newcomer cancels the one that waits. */
export class Groups {
  readonly #groups = new Map<string, { running: Member; waiting?: Member }>();

  /** Does `work` in its turn, unless `member` is cancelled first. */
  async within(
    concurrency: Concurrency | undefined,
    contexts: Contexts,
    member: { status: string; stopped: AbortSignal; cancel: () => void },
    work: () => Promise<void>,
  ): Promise<void> {
    if (!concurrency) return work();
    const name = interpolate(concurrency.group, contexts).toLowerCase();
    const group = this.#groups.get(name);
    const me: Member = { cancel: () => member.cancel(), admit: () => {} };
    if (group) {
      member.status = "pending";
      group.waiting?.cancel();
      group.waiting = me;
      if (interpolate(concurrency["cancel-in-progress"], contexts) === "true") group.running.cancel();
      const admitted = await new Promise((resolve) => {
        me.admit = resolve;
        member.stopped.addEventListener("abort", () => {
          if (group.waiting === me) group.waiting = undefined;
          resolve(false);
        });
      });
      if (!admitted) return;
    } else this.#groups.set(name, { running: me });
    try {
      await work();
    } finally {
      this.#leave(name);
    }
  }

  #leave(name: string): void {
    const group = this.#groups.get(name)!;
    const next = group.waiting;
    if (!next) return void this.#groups.delete(name);
    Object.assign(group, { running: next, waiting: undefined });
    next.admit(true);
  }
}
