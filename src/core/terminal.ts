import { stripVTControlCharacters } from "node:util";

/** Text that cannot move the cursor, recolour the screen or reorder a line. Line feeds and tabs stay. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "");
}
