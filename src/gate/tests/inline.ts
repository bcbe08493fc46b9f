/** First and last line, counted from 1. */
export type Range = readonly [number, number];

/** A source file that holds tests, in its two parts. */
export interface Halves {
  code: string;
  tests: string;
}

export function within(ranges: readonly Range[], line: number): boolean {
  return ranges.some(([first, last]) => line >= first && line <= last);
}

export function halve(text: string, testRanges: readonly Range[]): Halves {
  const lines = text.split("\n");
  const part = (isTest: boolean): string =>
    lines
      .filter((_, index) => within(testRanges, index + 1) === isTest)
      .join("\n")
      .trimEnd();
  return { code: part(false), tests: part(true) };
}

/** One version's code under another's tests. */
export function splice(code: Halves, tests: Halves): string {
  return `${code.code}\n\n${tests.tests}\n`;
}
