const REWRITES: readonly (readonly [RegExp, string])[] = [
  [/ (?:--exitfirst|--maxfail[= ]\d+|--bail(?:[= ]\d+)?|-failfast|--(?:no-)?fail-fast|--max-fail[= ]\S+)(?= |$)/g, ""],
  [/(\bpytest\b[^;&|]{0,500}?) -x(?= |$)/g, "$1"],
  [/\b(?:nextest run|llvm-cov nextest)\b/g, "$& --no-fail-fast"],
  [/\bmvn[wd]?(?= )/g, "$& -Dmaven.test.failure.ignore=true"],
  [/\bgradlew?(?= )(?!.{0,500}--continue)/g, "$& --continue"],
];

/** The command, made to run every test even after one fails. Where failures are expected, the first must hide no other. */
export function keepGoing(command: string): string {
  return REWRITES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), command);
}
