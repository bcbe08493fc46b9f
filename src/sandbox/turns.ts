import { once } from "node:events";

/** A queue for each key. Tasks that share a key may overlap, but one that runs alone waits and is waited for. */
export class Turns {
  readonly #tasks = new Set<{ key: string; alone: boolean; ended: Promise<unknown> }>();

  async take<T>(key: string, alone: boolean, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const ahead = [...this.#tasks].filter((other) => other.key === key && (alone || other.alone));
    const waiting = ahead.map((other) => other.ended);
    const result = afterAll(waiting, signal).then(task);
    const entry = { key, alone, ended: result.catch(() => {}) };
    this.#tasks.add(entry);
    try {
      return await result;
    } finally {
      this.#tasks.delete(entry);
    }
  }
}

async function afterAll(waiting: readonly Promise<unknown>[], signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  if (waiting.length === 0) return;
  const over = new AbortController();
  const aborted = signal ? [once(signal, "abort", { signal: over.signal })] : [];
  await Promise.race([Promise.all(waiting), ...aborted]);
  over.abort();
  signal?.throwIfAborted();
}
