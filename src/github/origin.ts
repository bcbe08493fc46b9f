import { parseCommand } from "../run/commands.ts";
import type { Origin } from "../run/events.ts";
import { LABEL } from "../run/identity.ts";
import { NO_RUN } from "../view/help.ts";
import type { AccessLookup } from "./authority.ts";
import type { GitHub } from "./client.ts";
import { ensureComment, listComments } from "./comments.ts";
import { getPull, type Pull } from "./pulls.ts";

interface Issue {
  number: number;
  created_at: string;
  user: { login: string } | null;
  labels: (string | { name?: string })[];
}

interface Trigger {
  startedBy: string;
  since: number;
}

function labelsOf({ labels }: Issue): string[] {
  return labels.map((label) => (typeof label === "string" ? label : (label.name ?? "")));
}

/** Who added the label, if they had the right to. A template adds labels in its author's name, whoever that is. */
export async function labelling(
  { octokit, repo }: GitHub,
  issue: Issue,
  access: AccessLookup,
): Promise<Trigger | undefined> {
  if (!labelsOf(issue).some((name) => name.toLowerCase() === LABEL)) return undefined;
  const events = await octokit.paginate(octokit.issues.listEvents, {
    ...repo,
    issue_number: issue.number,
    per_page: 100,
  });
  const added = events.findLast(
    (one) => one.event === "labeled" && "label" in one && one.label.name.toLowerCase() === LABEL,
  );
  const startedBy = (added ? added.actor : issue.user)?.login;
  if (!startedBy || (await access(startedBy)) === "none") return undefined;
  return { startedBy, since: Date.parse(added?.created_at ?? issue.created_at) };
}

/** How a run on this number begins. A dispatch is no authority, so the label or the command is checked again here. */
export async function findOrigin(github: GitHub, number: number, access: AccessLookup): Promise<Origin | undefined> {
  const { data: issue } = await github.octokit.issues.get({ ...github.repo, issue_number: number });
  if (issue.pull_request) {
    const pull = await getPull(github, number);
    return pull.isOwn ? undefined : pullOrigin(pull, (await access(pull.author)) !== "none");
  }
  const commands = [];
  for (const comment of await listComments(github, number)) {
    const name = comment.author === github.login ? undefined : parseCommand(comment.body)?.name;
    if (name && name !== "help" && name !== "unknown" && (await access(comment.author)) !== "none")
      commands.push({ ...comment, name });
  }
  const start = commands.find(({ name }) => name === "start" || name === "split");
  const triggers = [
    await labelling(github, issue, access),
    start && { startedBy: start.author ?? "", since: start.at },
  ];
  const [trigger] = triggers.filter((one) => one !== undefined).sort((one, other) => one.since - other.since);
  if (!trigger || issue.state !== "open") {
    const last = commands.at(-1);
    if (last) await ensureComment(github, number, `reply-${last.id}`, NO_RUN);
    return undefined;
  }
  const author = issue.user?.login ?? "";
  return {
    ...trigger,
    kind: "issue",
    number,
    title: issue.title,
    body: issue.body ?? "",
    labels: labelsOf(issue).filter((name) => name.toLowerCase() !== LABEL),
    author,
    authorCanWrite: (await access(author)) !== "none",
    base: github.defaultBranch,
    fork: false,
  };
}

export function pullOrigin({ number, title, body, author, base, fork }: Pull, authorCanWrite: boolean): Origin {
  return {
    kind: "pull",
    number,
    title,
    body,
    labels: [],
    author,
    authorCanWrite,
    startedBy: author,
    since: 0,
    base,
    fork,
  };
}
