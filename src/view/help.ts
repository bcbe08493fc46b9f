import { COMMANDS } from "../run/commands.ts";

// Only pdlc's own words and GitHub's account names are here, so the wake job need not load a Markdown parser.

export function helpText(): string {
  const rows = Object.entries(COMMANDS).map(
    ([name, [argument, effect]]) => `| \`${`/pdlc ${name} ${argument.replaceAll("|", "\\|")}`.trim()}\` | ${effect} |`,
  );
  return [
    "Anyone with write access can give these, on the issue or on its pull request.",
    "",
    "| Command | Effect |",
    "| --- | --- |",
    ...rows,
  ].join("\n");
}

export function unknownCommandText(suggestion: string | undefined): string {
  return `That is not a pdlc command. ${suggestion ? `Did you mean \`/pdlc ${suggestion}\`?` : "`/pdlc help` lists them."}`;
}

export const NOT_ALLOWED_TO_COMMAND =
  "Only people with write access to this repository can command pdlc, so nothing was done.";

export const NOT_ALLOWED_TO_START =
  "pdlc has not started, because the `pdlc` label was added by someone without write access. A maintainer can start it with `/pdlc start`.";

export const NO_RUN =
  "This issue has no pdlc run. To start one on an open issue, add the `pdlc` label or comment `/pdlc start`.";

export function gaveUpText(attempts: number, url: string): string {
  return `### The work job keeps dying\n\nIt failed ${attempts} times running, so pdlc has stopped restarting it. All finished work is kept.\n\n**Next:** read [the job's log](${url}) for the cause, then comment \`/pdlc resume\`.`;
}
