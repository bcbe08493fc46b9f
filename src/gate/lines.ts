const COMMENT = /^(\/\/|\/\*(?!.*\*\/\s*\S)|\*( |\/|$)|#( |$))/;

/** Whether a line is more than a blank, a comment or brackets. V8's reports count those too, which would pad a share. */
export function saysSomething(line: string): boolean {
  const text = line.trim();
  return /[^\s{}()[\];,]/.test(text) && !COMMENT.test(text);
}

/** Runs of consecutive numbers, as first and last. */
export function stretches(numbers: readonly number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const number of numbers.toSorted((one, other) => one - other)) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}
