import { TASK_ID } from "./checklist.ts";
import { unquoteList } from "./escape.ts";
import { FUNCTIONAL_ID } from "./functional.ts";

export type FieldName = "criteria" | "depends" | "files" | "boundary" | "blocked" | "complexity";

export interface Field {
  name: FieldName;
  value: string;
}

const NAMES: readonly (readonly [FieldName, RegExp])[] = [
  [
    "criteria",
    /^(?:requirements?|reqs?|validates|要件|需求|요구 ?사항|requisitos?|requisiti|exigences?|anforderungen|требования)$/,
  ],
  [
    "depends",
    /^(?:depends(?: on)?|dependenc(?:y|ies)|blocked by|依存(?:関係)?|依赖|依賴|의존성?|depende(?: de)?|depend[eê]ncias?|dépend(?: de|ances)|abhängig(?: von|keiten)|зависит от|зависимости)$/,
  ],
  ["files", /^(?:files?|ファイル|文件|파일|archivos?|arquivos?|fichiers?|dateien|файлы?)$/],
  ["boundary", /^(?:boundary|境界|边界)$/],
  ["blocked", /^blocked$/],
  ["complexity", /^complexity$/],
];

const FIELD = /^([_*]{0,3})(\p{L}[\p{L}\p{M} ]{0,29})([_*]{0,3})[:：]([_*]{1,3}(?=\s))?/u;
const NOTHING = /^(?:none|no|false|n\/a|nothing|[-–—]|なし|無し?|无|없음|ningun[ao]|nenhuma?|aucune?|keine|нет)?\.?$/i;
const CRITERION_ID = String.raw`${FUNCTIONAL_ID}|[A-Z]{1,5}-\d{1,6}(?:\.\d{1,6})?|\d{1,6}[a-z]?(?:\.\d{1,6}){0,3}`;
const LONGEST_RANGE = 200;

/** Reads `_Depends: 1_`, `_Depends:_ 1`, `**Depends**: 1` and `Depends: 1` alike. */
export function fieldOf(text: string): Field | undefined {
  const [label, opener = "", key = "", before, after] = FIELD.exec(text) ?? [];
  if (label === undefined) return undefined;
  const rest = text.slice(label.length).trim();
  const isOpen = opener !== "" && !before && !after && rest.endsWith(opener);
  const value = isOpen ? rest.slice(0, -opener.length).trim() : rest;
  const name = NAMES.find(([, words]) => words.test(key.trim().toLowerCase()))?.[0];
  if (name) return { name, value };
  // In any other language, a list of `N.M` in italics cites criteria.
  const isCitation = opener.length === 1 && /^\d+\.\d+(?:[,、，]\s*\d+\.\d+|\s*[-–]\s*\d+\.\d+)*$/.test(value);
  return isCitation ? { name: "criteria", value } : undefined;
}

/** Parts a line from the fields in italics at its end: `Do it _Requirements: 1.1_ _Depends: 2_`. */
export function splitFields(text: string): string[] {
  if (!/(?<!\\)_$/.test(text.slice(-2)) || text.includes("`_") || text.includes("</code>_")) return [text];
  const parts = text
    .split(/(?<=[\s,;])(?=_\p{L}[\p{L} ]{0,29}[:：])/u)
    .map((part) => part.trim().replace(/_[,;]$/, "_"));
  return parts.slice(1).every((part) => fieldOf(part)) ? parts : [text];
}

export function saysNothing(value: string): boolean {
  return NOTHING.test(value);
}

export interface Citation {
  ids: string[];
  /** Words stand among the ids, so a number may be no id at all. */
  prose: boolean;
}

function citationReader(id: string): (value: string) => Citation {
  const pattern = new RegExp(
    String.raw`(?<![A-Za-z\d.])(${id})(?:\s{0,3}(?:[-–—~〜～]|\.\.|to|through)\s{0,3}(${id}))?(?![A-Za-z\d%])`,
    "g",
  );
  return (value) => {
    const quoted = unquoteList(value);
    if (quoted) return { ids: quoted, prose: false };
    const ids = [...value.matchAll(pattern)].flatMap(([, from = "", to]) => (to ? range(from, to) : [from]));
    const words = value.replace(pattern, "").replace(/\b(?:tasks?|and|requirements?)\b/gi, "");
    return { ids, prose: !saysNothing(value) && /\p{L}/u.test(words) };
  };
}

export const citedCriteria = citationReader(CRITERION_ID);
export const citedTasks = citationReader(TASK_ID);

/** `2.1-2.3`, `2.1-3` and `T008-T010` give three ids each. Ends that differ in more than their last number give just themselves. */
function range(from: string, to: string): string[] {
  const [, stem = "", first = ""] = /^(.*?)(\d+)$/.exec(from) ?? [];
  const last = to.startsWith(stem) ? to.slice(stem.length) : to;
  const length = Number(last) - Number(first) + 1;
  if (!first || !/^\d+$/.test(last) || length < 1 || length > LONGEST_RANGE) return [from, to];
  return Array.from({ length }, (_, step) => stem + String(Number(first) + step).padStart(first.length, "0"));
}
