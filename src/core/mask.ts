/** Hides known secrets, the longest first, since one may hold another. */
export function masker(secrets: readonly string[]): (text: string) => string {
  const known = secrets
    .map((secret) => secret.trim())
    .filter(Boolean)
    .sort((one, other) => other.length - one.length);
  return (text) => known.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}
