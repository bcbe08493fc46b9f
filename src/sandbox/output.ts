import { LIMITS } from "../core/limits.ts";

const HALF = LIMITS.commandOutputBytes / 2;

/** The start and the end of a stream, in a fixed amount of memory. */
export class BoundedOutput {
  #kept: Buffer[] = [];
  #keptBytes = 0;
  #total = 0;

  get total(): number {
    return this.#total;
  }

  add(chunk: Buffer): void {
    this.#kept.push(chunk);
    this.#keptBytes += chunk.length;
    this.#total += chunk.length;
    if (this.#keptBytes <= 4 * LIMITS.commandOutputBytes) return;
    const all = Buffer.concat(this.#kept);
    this.#kept = [all.subarray(0, HALF), all.subarray(-HALF)];
    this.#keptBytes = 2 * HALF;
  }

  text(): string {
    const all = Buffer.concat(this.#kept);
    const dropped = this.#total - 2 * HALF;
    if (dropped <= 0) return all.toString();
    return `${all.toString("utf8", 0, HALF)}\n[${dropped} bytes left out]\n${all.toString("utf8", all.length - HALF)}`;
  }
}
