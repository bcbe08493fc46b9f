/** Hides known secrets, the longest first, since one may hold another. The list may grow, as tokens are renewed. */
export function masker(secrets: readonly string[]): (text: string) => string {
  const known = (): string[] =>
    secrets
      .map((secret) => secret.trim())
      .filter(Boolean)
      .sort((one, other) => other.length - one.length);
  return (text) => known().reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}
