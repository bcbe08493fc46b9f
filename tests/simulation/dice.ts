import { seeded } from "../bench/random.ts";

export type Dice = ReturnType<typeof dice>;

const SIDES = 2 ** 30;

/** All the chance that there is in a schedule. */
export function dice(seed: string) {
  const below = seeded(seed);
  return {
    fraction: () => below(SIDES) / SIDES,
    /** Both ends are possible. */
    between: (least: number, most: number) => least + below(most - least + 1),
    chance: (odds: number) => odds > 0 && below(SIDES) < odds * SIDES,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)]!,
  };
}
