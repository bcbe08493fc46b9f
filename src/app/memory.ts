/** Keeps answers for a while, to save calls. Nothing depends on it, so copies of the server need not share it. */
export class Memory<T> {
  readonly #entries = new Map<string, { value: Promise<T>; until: number }>();
  readonly #lifetimeMs: (value: T) => number;

  constructor(lifetimeMs: (value: T) => number) {
    this.#lifetimeMs = lifetimeMs;
  }

  /** Those who ask at the same time share one look-up. A failure is not kept. */
  get(key: string, find: () => Promise<T>): Promise<T> {
    const known = this.#entries.get(key);
    if (known && known.until > Date.now()) return known.value;
    this.#entries.delete(key);
    for (const [oldest, { until }] of this.#entries) {
      if (until > Date.now()) break;
      this.#entries.delete(oldest);
    }
    const entry = { value: find(), until: Number.POSITIVE_INFINITY };
    this.#entries.set(key, entry);
    entry.value.then(
      (value) => (entry.until = Date.now() + this.#lifetimeMs(value)),
      () => (entry.until = 0),
    );
    return entry.value;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
