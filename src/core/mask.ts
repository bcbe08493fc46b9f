import { unique } from "./lists.ts";

/** Shorter pieces of base64 turn up in honest text. */
const SHORTEST_ENCODED = 8;

/** Hides known secrets, the longest first, since one may hold another. The list may grow, as tokens are renewed. */
export function masker(secrets: readonly string[]): (text: string) => string {
  let known = { count: 0, forms: [] as string[] };
  return (text) => {
    if (known.count !== secrets.length) {
      const forms = unique(secrets.map((secret) => secret.trim()).flatMap(formsOf)).filter(Boolean);
      known = { count: secrets.length, forms: forms.sort((one, other) => other.length - one.length) };
    }
    return known.forms.reduce((masked, form) => masked.replaceAll(form, "***"), text);
  };
}

/** A copy of some JSON data with each of its strings masked. */
export function maskData<T>(data: T, mask: (text: string) => string): T {
  return JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "string" ? mask(value) : value)));
}

/** As it is, in JSON, in an address, and in base64 wherever it starts in the encoded text, as in git's header. */
function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const encoded = [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped);
    return rest.subarray(0, rest.length - (rest.length % 3)).toString("base64");
  });
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(bytes.toString()),
    ...encoded.filter((form) => form.length >= SHORTEST_ENCODED),
  ];
}
