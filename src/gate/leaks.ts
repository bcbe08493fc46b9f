import type { FileChange } from "./change.ts";
import { isFixture } from "./paths.ts";
import type { Problem } from "./report.ts";

const TOKENS: readonly (readonly [string, RegExp])[] = [
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,100}/g],
  ["an Anthropic key", /\bsk-ant-[\w-]{32,200}/g],
  ["an OpenAI key", /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40,250}|[A-Za-z0-9]{48}\b)/g],
  ["a Slack token", /\bxox[abprs]-\d{8,14}-[\w-]{20,100}|hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/\w{24}/g],
  ["a Stripe key", /\b[sr]k_live_[A-Za-z0-9]{20,250}/g],
  ["a Google API key", /\bAIza[\w-]{35}(?![\w-])/g],
  ["an npm token", /\bnpm_[A-Za-z0-9]{36}\b/g],
  ["a PyPI token", /\bpypi-AgEI[\w-]{50,300}/g],
  ["a SendGrid key", /\bSG\.[\w-]{22}\.[\w-]{43}/g],
  ["a Hugging Face token", /\bhf_[A-Za-z]{34}\b/g],
];
const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
const KEY_BODY = /[A-Za-z0-9+/]{48,80}/;
const PLACEHOLDER = /example|dummy|fake|-test-|placeholder|redacted|your[_-]?(?:api|key|token)|x{8}|0{8}/i;

/** Secrets that the change adds. A problem names the place and never the secret. */
export function addedSecrets(changes: readonly FileChange[]): Problem[] {
  let removed: string | undefined;
  const isNew = (secret: string): boolean => {
    removed ??= changes.map((change) => change.removed.join("\n")).join("\n");
    return !removed.includes(secret);
  };
  return changes.flatMap(({ path, added }) =>
    added.flatMap(({ line, text }, index) => {
      const kinds = TOKENS.filter(([, pattern]) =>
        text.match(pattern)?.some((token) => !PLACEHOLDER.test(token) && isNew(token)),
      ).map(([kind]) => kind);
      const header = text.search(KEY_HEADER);
      if (header >= 0) {
        // Code that only mentions the header has no key after it.
        const after = [text.slice(header), ...added.slice(index + 1, index + 5).map((next) => next.text)];
        const [body] = KEY_BODY.exec(after.join("\n")) ?? [];
        if (body && new Set(body).size > 8 && isNew(body)) kinds.push("a private key");
      }
      return kinds.map((kind) => ({ text: `This line adds ${kind}.`, file: path, line }));
    }),
  );
}

/** Markers left by a merge. Patches, fixtures and fenced examples in prose may show them on purpose. */
export function addedConflictMarkers(changes: readonly FileChange[]): Problem[] {
  return changes.flatMap(({ path, added }) => {
    if (isFixture(path) || /\.(patch|diff|snap)$/.test(path)) return [];
    let fenced = false;
    const marker = added.find(({ text }) => {
      if (/\.mdx?$/.test(path) && /^\s*(```|~~~)/.test(text)) fenced = !fenced;
      return !fenced && /^(<{7}|>{7})( \S|$)/.test(text);
    });
    return marker ? [{ text: "This line is a conflict marker.", file: path, line: marker.line }] : [];
  });
}
