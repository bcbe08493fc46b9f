import { dayOf } from "../core/clock.ts";
import { normalise } from "../core/text.ts";

interface ContextDraft {
  tier: number;
  thesis: string;
  audience: string;
  scope: string[];
  later: string[];
  success: string[];
  constraints: string[];
  principles: string[];
  kill: string[];
  alternatives: string[];
}

const TIERS = ["personal", "community", "enterprise"];
const STALE_AFTER_DAYS = [90, 30, 14];
const DAY_MS = 86_400_000;

export function renderContext(draft: ContextDraft, now: number): string {
  const list = (items: readonly string[]): string =>
    items.map((item) => `- ${item.replace(/\s+/g, " ")}`).join("\n") || "None known.";
  const sections = {
    "Thesis and problem": draft.thesis,
    Audience: draft.audience,
    "Scope: V1": list(draft.scope),
    "Scope: later layers": list(draft.later),
    "Success criteria": list(draft.success),
    Constraints: list(draft.constraints),
    "Philosophy and principles": list(draft.principles),
    "Kill criteria": list(draft.kill),
    Alternatives: list(draft.alternatives),
  };
  return [
    "# Product context",
    `- Tier: ${draft.tier} (${TIERS[draft.tier]})\n- Last reviewed: ${dayOf(now)}`,
    ...Object.entries(sections).map(([title, body]) => `## ${title}\n\n${body.trim()}`),
  ]
    .join("\n\n")
    .concat("\n");
}

/**
 * The tier, and the age in days if that is stale for the tier. A page that names no tier gets the middle one.
 * One that gives no date of review counts from `lastChanged`.
 */
export function readContext(text: string, lastChanged: number, now: number): { tier: number; staleDays?: number } {
  const [, named] =
    /\btier\b[\s:=|-]{0,20}(?:tier\s+)?([012]\b|personal|community|enterprise)/i.exec(plain(text)) ?? [];
  const tier = named === undefined ? 1 : /\d/.test(named) ? Number(named) : TIERS.indexOf(named.toLowerCase());
  const reviewed = reviewDateOf(text) ?? lastChanged;
  const days = Math.floor((now - reviewed) / DAY_MS);
  return days > (STALE_AFTER_DAYS[tier] ?? 0) ? { tier, staleDays: days } : { tier };
}

export function reviewDateOf(text: string): number | undefined {
  const [, year, month, day] =
    /review(?:ed)?(?: on| date)?[\s:=|]{0,20}(\d{4})[-/.](\d\d?)[-/.](\d\d?)/i.exec(plain(text)) ?? [];
  return year ? Date.UTC(Number(year), Number(month) - 1, Number(day)) : undefined;
}

function plain(text: string): string {
  return normalise(text).replace(/[*_`]/g, "");
}
