// The results, for a terminal.
import { usd } from "../../src/core/format.ts";
import { plural } from "../../src/core/text.ts";
import type { Result, summarise } from "./score.ts";

const spending = ({ requests, costUsd }: Pick<Result, "requests" | "costUsd">) =>
  `${plural(requests, "request")}, ${usd(costUsd)}`;

function verdict({ review, task, error }: Result): string {
  if (review?.planted) return review.found ? "fault found" : "FAULT MISSED";
  if (review) return review.blocking.length > 0 ? "CLEAN, BUT BLOCKED" : "clean, and passed";
  if (!task) return `NOT SCORED: ${error}`;
  const { passed, ending, expected, batches, acceptance } = task;
  const hidden = acceptance ? `, hidden test ${acceptance.passed ? "passed" : "failed"}` : "";
  const how = `ended ${ending} (expected ${expected.join(" or ")}), ${plural(batches, "batch", "batches")}${hidden}`;
  return `${passed ? "passed" : "FAILED"}: ${how}`;
}

export function showSummary(summary: ReturnType<typeof summarise>): string {
  const { results, critics, tasks, met } = summary;
  const findings = (heading: string, onFault: boolean) => {
    const lines = results.flatMap(({ id, review }) =>
      (review?.blocking ?? [])
        .filter((finding) => finding.onFault === onFault)
        .map(({ role, file, start, end, title, input, proven }) => {
          const line = `  ${id} ${file}:${start}-${end} (${role}${proven ? ", with a failing test" : ""}) ${title}`;
          return onFault ? line : `${line}\n    ${input}`;
        }),
    );
    return lines.length > 0 ? ["", heading, ...lines] : [];
  };
  return [
    ...results.map((result) => `${result.id.padEnd(28)} ${verdict(result)} (${spending(result)})`),
    ...findings("Blocking findings on a planted fault's lines:", true),
    ...findings("Other blocking findings, counted as not real. Judge them yourself:", false),
    "",
    ...critics.map(
      (set) =>
        `${set.set}: ${set.found} of ${set.faults} faults found; ${set.real} of ${set.blocking} blocking findings real; ` +
        `${set.cleanBlocked} of ${set.clean} clean diffs blocked; ${set.unscored} not scored; ${spending(set)}`,
    ),
    ...(tasks.run > 0 ? [`tasks: ${tasks.passed} of ${tasks.run} passed`] : []),
    `The targets are ${met ? "met" : "not met"}. In all: ${spending(summary)}.`,
  ].join("\n");
}
