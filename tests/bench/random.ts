import { createHash } from "node:crypto";

/** Draws whole numbers below a bound. One seed always gives the same draws. */
export function seeded(seed: number | string): (below: number) => number {
  let draws = 0;
  return (below) => createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32BE() % below;
}
