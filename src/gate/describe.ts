import { stripVTControlCharacters } from "node:util";
import { unique } from "../core/lists.ts";
import { clipMiddle, digest } from "../core/text.ts";
import { placeOf } from "./reading.ts";
import type { Check } from "./report.ts";
import { failedCommands, hasFailed, type SuiteRun } from "./runs.ts";

const REPORT_LENGTH = 8000;
const RUNTIME_FRAME = /\n {1,12}at (?:[^\n(]{1,200}\()?node:[\w/:]+\)?(?=\n|$| \{)/g;

/** What is wrong and what to do, as plain text for whoever must mend it. */
export function describeFindings(checks: readonly Check[]): string {
  const shown = new Set<string>();
  // Two checks often cite one failure.
  const once = (detail = ""): string => {
    if (shown.has(detail)) return "";
    shown.add(detail);
    return detail.replace(RUNTIME_FRAME, "");
  };
  const parts = checks.map(({ id, summary, problems, fix }) => {
    const items = problems.map(({ text, detail, ...place }) =>
      [`- ${[placeOf(place), text].filter(Boolean).join(": ")}`, once(detail)].filter(Boolean).join("\n"),
    );
    const text = [`${id}: ${summary}`, clipMiddle(items.join("\n"), REPORT_LENGTH / checks.length), fix];
    return text.filter(Boolean).join("\n");
  });
  return parts.join("\n\n");
}

/** The paths at which such a description points, among other words. */
export function placesIn(description: string): string[] {
  return unique(description.match(/(?<=^- )[^:\n]+(?=:)/gm) ?? []);
}

/** The same for the same errors, whatever the times, numbers, temporary paths and order of the output. */
export function signatureOf(run: SuiteRun): string {
  const failures = (run.tests ?? [])
    .filter(hasFailed)
    .map(({ name, message }) => `${name} ${steady(message ?? "").split("\n", 1)[0]}`);
  const commands = failedCommands(run).flatMap(({ name, output }) => {
    if (failures.length > 0 && (name === "test" || name === "e2e")) return [name];
    const lines = steady(output).replace(/\d+/g, "0").split("\n");
    const errors = lines.filter((line) => /error|fail|cannot|✖|✗/i.test(line));
    return [name, ...(errors.length > 0 ? errors : lines)];
  });
  return digest(
    unique([...failures, ...commands, run.testsFault?.cause ?? ""])
      .sort()
      .join("\n"),
  );
}

function steady(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/(?:\/private)?\/(?:tmp|var\/folders|var\/tmp)\/[^\s:'")]*/g, "<tmp>")
    .replace(
      /\d{4}-\d\d-\d\d[T ][\d:._]+Z?|\b\d\d:\d\d:\d\d\b|\b[\d.]{1,20} ?(?:ms|s|sec|seconds)\b|\b(?:0x)?[0-9a-f]{8,}\b|:\d{4,5}\b/g,
      "",
    );
}
