export function usd(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function shortSha(commit: string): string {
  return commit.slice(0, 7);
}

/** `#1, #2 and #3`, which GitHub links. */
export function issueList(numbers: readonly number[]): string {
  return new Intl.ListFormat("en-GB").format(numbers.map((number) => `#${number}`));
}
