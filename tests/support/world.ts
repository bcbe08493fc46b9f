// A repository on the GitHub stand-in, with pdlc installed and a scripted model behind it.
import { type Asked, startClaude } from "../fakes/claude/index.ts";
import { type GitHubOptions, startGitHub } from "../fakes/github/index.ts";
import type { RequestRecord } from "../fakes/github/model.ts";
import { installApp } from "./app-server.ts";
import { play, type Role, roleOf, type Script } from "./script.ts";
import { LOYALTY_ISSUE, SHOP } from "./shop.ts";

export const KEY = "sk-ant-dummy-0123456789";
const BOTS = ["github-actions[bot]", "pdlc[bot]"];
const CHECK_STATES: Record<string, string> = { success: "success", failure: "failure", action_required: "error" };
const MODE = process.env.PDLC_TEST_MODE === "app" ? "app" : "action";

export interface WorldOptions extends Omit<GitHubOptions, "files"> {
  script?: Script;
  /** Laid over the sample project; null leaves a file out. */
  files?: Record<string, string | null>;
  latencyMs?: number;
  /** In App mode the real server runs too, and the check is pinned to the App. By default, PDLC_TEST_MODE. */
  mode?: "action" | "app";
}

export type World = Awaited<ReturnType<typeof openWorld>>;

export async function openWorld({
  script: lines = {},
  files = {},
  latencyMs,
  mode = MODE,
  ...options
}: WorldOptions = {}) {
  const script = { ...lines };
  const claude = await startClaude({ apiKey: KEY, answer: play(script), latencyMs });
  const github = await startGitHub({
    users: { maya: "admin", dev: "write" },
    secrets: { ANTHROPIC_API_KEY: KEY },
    requiredChecks: ["pdlc/gate"],
    ...options,
    ...(mode === "app" && { apiPrefix: "/api/v3" }),
    env: { ANTHROPIC_BASE_URL: claude.url, ...options.env },
    files: Object.fromEntries(Object.entries({ ...SHOP, ...files }).filter(([, text]) => text !== null)),
  });
  const app = mode === "app" ? await installApp(github) : undefined;
  const maya = github.as("maya");
  const read = (body: string) =>
    body
      .replace(/<!--.*?-->\n?/g, "")
      .replaceAll("\u200b", "")
      .replace(/\\([^\w\s])/g, "$1");
  const ownPull = () => {
    const pull = github.pulls().find(({ head }) => head.startsWith("pdlc/"));
    if (!pull) throw new Error(`pdlc opened no pull request. It said: ${world.said(1).join("\n")}`);
    return pull.number;
  };

  // How many of each the story has said that it expects, in all.
  const allowed = { deaths: 0, refusals: 0 };

  const world = {
    github,
    claude,
    app,
    /** A story may change its lines as it goes. */
    script,
    maya,

    /** Waits until every job has ended, and fails if one died or a stand-in had to refuse something. */
    async settle(expected: Partial<typeof allowed> = {}) {
      const { deaths, refusals } = Object.assign(allowed, expected);
      await github.settle();
      const dead = github.jobs.filter(
        ({ conclusion, workflow }) => conclusion === "failure" && workflow.includes("pdlc"),
      );
      const faults = [
        ...claude.scriptErrors.map(String),
        ...claude.refusals.map((refusal) => JSON.stringify(refusal)),
        ...(github.refusals.length > refusals ? github.refusals.map((refusal) => JSON.stringify(refusal)) : []),
        ...(dead.length > deaths ? dead.map(({ name, log }) => `The ${name} job failed:\n${log}`) : []),
      ];
      if (faults.length > 0) throw new Error(faults.join("\n\n"));
    },

    /** Maya opens a labelled issue, and pdlc does all that it can. */
    async start(issue: { title: string; body?: string; labels?: string[] } = LOYALTY_ISSUE) {
      const number = await maya.openIssue({ labels: ["pdlc"], ...issue });
      await world.settle();
      return number;
    },

    /** Someone comments on the pull request, and pdlc does all that it can. */
    async comment(body: string, { on = ownPull(), by = "maya" } = {}) {
      await github.as(by).comment(on, body);
      await world.settle();
    },

    /** The pull request that pdlc opened. */
    get pull() {
      return github.pull(ownPull());
    },

    /** pdlc's comments as a person reads them, the status comment among them. */
    said: (number = ownPull()): string[] =>
      github.comments(number).flatMap(({ author, body }) => (BOTS.includes(author) ? read(body) : [])),
    lastSaid: (number = ownPull()): string => world.said(number).at(-1) ?? "",
    status: (number = ownPull()) =>
      read(
        github.comments(number).find(({ author, body }) => BOTS.includes(author) && body.startsWith("<!-- pdlc:status"))
          ?.body ?? "",
      ),
    reviews: (number = ownPull()) =>
      github.reviews(number).flatMap((review) =>
        BOTS.includes(review.author)
          ? {
              ...review,
              body: read(review.body),
              comments: review.comments.map((one) => ({ ...one, body: read(one.body) })),
            }
          : [],
      ),
    description: (number = ownPull()) => read(github.pull(number).body ?? ""),
    gate: (number = ownPull()) => world.gateOn(github.pull(number).headSha),
    gateOn: (commit: string) => world.gatesOn(commit).at(-1),
    /** A commit's statuses, oldest first; in App mode, its check runs in the same words. */
    gatesOn: (commit: string): { state: string; description?: string | null; targetUrl?: string | null }[] =>
      app
        ? github.checks(commit, "pdlc/gate").map(({ conclusion = "", title, detailsUrl }) => ({
            state: CHECK_STATES[conclusion] ?? "pending",
            description: title,
            targetUrl: detailsUrl,
          }))
        : github.statuses(commit).filter(({ context }) => context === "pdlc/gate"),
    /** The job that made a request. One that holds a token of the App's is known by having masked it. */
    jobOf: ({ job, authorization }: RequestRecord) =>
      job ??
      github.jobs.find(({ commands }) =>
        commands.some(({ name, message }) => name === "add-mask" && authorization === `Bearer ${message}`),
      ),
    /** Who wrote each verdict. */
    verdictWriters: () =>
      github.requests
        .filter(({ route, body }) =>
          route === "repos.createCommitStatus" ? body.state !== "pending" : body?.conclusion,
        )
        .map((request) => world.jobOf(request)?.name),
    file: (path: string, number = ownPull()) => github.readFile(github.pull(number).headSha, path),

    /** The first request of each conversation that a role had; with no role, of every agent run. */
    asked: (role?: Role): Asked[] =>
      claude.requests.filter((request) => request.turn === 0 && (!role || roleOf(request) === role)),
    /** What a role was told after each of its turns. */
    sentBack: (role: Role): string[] =>
      claude.requests.flatMap((request) =>
        request.turn > 0 && roleOf(request) === role ? request.results.map(({ text }) => text).join("\n") : [],
      ),
    events: async (run = 1): Promise<any[]> =>
      ((await github.readFile(`refs/pdlc/runs/${run}`, "log.jsonl")) ?? "")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),

    async close() {
      await github.close();
      await app?.close();
      await claude.close();
    },
  };
  return world;
}
