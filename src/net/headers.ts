type Pair = [string, string];

/** As much of the web's class as Octokit and the SDK use. Node's own would load its `fetch`. */
export class Headers {
  readonly #values = new Map<string, string>();

  constructor(given: Iterable<Pair> | Record<string, string | string[] | undefined> = {}) {
    for (const [name, value] of Symbol.iterator in given ? given : Object.entries(given))
      this.append(name, String(value));
  }

  get(name: string): string | null {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  set(name: string, value: string): void {
    this.#values.set(name.toLowerCase(), value);
  }

  append(name: string, value: string): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  delete(name: string): void {
    this.#values.delete(name.toLowerCase());
  }

  entries(): Iterable<Pair> {
    return this;
  }

  [Symbol.iterator](): Iterator<Pair> {
    return this.#values.entries();
  }
}
