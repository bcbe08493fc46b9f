import wrap from "wrap-ansi";
import { printable } from "../core/terminal.ts";
import { plural } from "../core/text.ts";
import type { Diagnosis } from "../setup/diagnosis.ts";
import { examine } from "../setup/doctor.ts";
import { isTerminal, paint, widthOf } from "./run-screen.ts";
import { withScratch } from "./scratch.ts";

const COLOURS = { pass: "green", fail: "red", warn: "yellow", unknown: "magenta", off: "dim" } as const;
const [STATUS_WIDTH, ID_WIDTH] = [9, 16];

/** `pdlc doctor`. Returns the exit code. */
export function doctor({ json }: { json?: boolean }): Promise<number> {
  return withScratch("doctor", async (scratch, signal) => {
    const checks: Diagnosis[] = [];
    await examine(process.cwd(), scratch, signal, (finding) => {
      checks.push(finding);
      if (!json) process.stdout.write(linesOf(finding));
    });
    const count = (wanted: Diagnosis["status"]): number => checks.filter(({ status }) => status === wanted).length;
    const tally = [
      count("fail") > 0 ? plural(count("fail"), "fault") : "No fault found",
      count("warn") > 0 && plural(count("warn"), "warning"),
      count("unknown") > 0 && `${count("unknown")} could not be checked`,
    ];
    const healthy = count("fail") === 0;
    process.stdout.write(
      json ? `${JSON.stringify({ healthy, checks }, null, 2)}\n` : `\n${tally.filter(Boolean).join("; ")}.\n`,
    );
    return healthy ? 0 : 1;
  });
}

function linesOf({ id, status, summary, fix, detail }: Diagnosis): string {
  const below = [
    ...(detail?.split("\n").map((line) => `| ${line}`) ?? []),
    ...(fix && status !== "pass" ? [`Fix: ${fix}`] : []),
  ];
  const indent = STATUS_WIDTH + ID_WIDTH;
  const lines = printable([summary, ...below].join("\n"));
  const fitted = isTerminal(process.stdout)
    ? wrap(lines, Math.max(30, widthOf(process.stdout) - indent), { hard: true })
    : lines;
  const text = fitted.replaceAll("\n", `\n${" ".repeat(indent)}`);
  return `${paint(process.stdout, COLOURS[status], status.padEnd(STATUS_WIDTH))}${id.padEnd(ID_WIDTH)}${text}\n`;
}
