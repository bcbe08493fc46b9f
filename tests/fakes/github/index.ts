import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { STATUS_CODES } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Actions } from "../actions/actions.ts";
import { type ActionSource, pdlcAction } from "../actions/steps.ts";
import { issueToken } from "./access.ts";
import { type Manifest, registerApp } from "./app.ts";
import { Bare } from "./bare.ts";
import { createRepository } from "./git-http.ts";
import { type Fault, Hub } from "./hub.ts";
import type { Files, Permissions, Role, Settings } from "./model.ts";
import { idToken } from "./oidc.ts";
import { OPERATIONS } from "./openapi.ts";
import { person } from "./person.ts";
import { listen } from "./server.ts";
import { views } from "./views.ts";
import { Webhooks } from "./webhooks.ts";

export type { Job } from "../actions/job.ts";
export type { Person } from "./person.ts";
export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

export interface GitHubOptions extends Partial<Settings> {
  /** The first commit, workflows included. It starts no run. */
  files?: Files;
  /** Everyone else is an outsider. */
  users?: Record<string, Role>;
  secrets?: Record<string, string>;
  vars?: Record<string, string>;
  /** The runner machine's own variables. */
  env?: Record<string, string>;
  defaultBranch?: string;
  /** `/api/v3`, to look like GitHub Enterprise Server. */
  apiPrefix?: string;
  /** What `uses:` may name, besides pdlc and actions/checkout. */
  actions?: Record<string, ActionSource>;
}

export const DEFAULTS: Settings = {
  requiredChecks: [],
  signsCommits: true,
  actionsMayOpenPulls: true,
  drafts: true,
  mergeQueue: false,
  mergeQueueMethod: "merge",
  rulesets: true,
  subIssues: true,
  private: false,
  hourlyRequests: 1000,
  failingPushes: 0,
};

function routeName(route: string): string {
  if (["graphql", "git push", "git fetch"].includes(route)) return route;
  const operation = OPERATIONS.find(({ name, method, path }) => route === name || route === `${method} ${path}`);
  if (!operation) throw new Error(`The stand-in has no route named ${route}.`);
  return operation.name;
}

/** Starts a GitHub on loopback, with one repository, acme/shop, and a runner for its workflows. */
export async function startGitHub(options: GitHubOptions = {}) {
  const {
    files = {},
    users = {},
    secrets,
    vars,
    env,
    defaultBranch = "main",
    apiPrefix = "",
    actions: sources,
    ...rest
  } = options;
  const given = Object.entries(rest).filter(([, value]) => value !== undefined);
  const folder = await mkdtemp(path.join(tmpdir(), "pdlc-github-"));
  const bare = new Bare(path.join(folder, "shop.git"));
  const hub = new Hub(bare, structuredClone({ ...DEFAULTS, ...Object.fromEntries(given) }));
  Object.assign(hub, { defaultBranch, apiPrefix, roles: { ...users } });
  for (const login of [hub.owner, "github-actions[bot]", ...Object.keys(users)]) hub.account(login);

  await createRepository(bare, defaultBranch);
  const first = await bare.commit(
    await bare.editTree(undefined, files),
    [],
    "Initial commit",
    Object.keys(users)[0] ?? hub.owner,
  );
  await bare.setRef(hub.branchRef(defaultBranch), first);

  const machine = {
    secrets: { ...secrets },
    vars: { ...vars },
    organizationVars: {} as Record<string, string>,
    env: { ...env },
  };
  const actions = new Actions(hub, { folder, machine, sources: { "your-org/pdlc@v0": pdlcAction(), ...sources } });
  hub.webhooks = new Webhooks(hub, (delivery) => actions.track(delivery));
  const server = await listen(hub, actions);

  // The runner reads `machine` as each job starts, so a test may change its fields or replace them.
  return Object.assign(machine, views(hub), {
    url: hub.url,
    apiUrl: hub.apiUrl,
    graphqlUrl: hub.graphqlUrl,
    cloneUrl: `${hub.htmlUrl}.git`,
    owner: hub.owner,
    repo: hub.repo,
    defaultBranch,
    settings: hub.settings,
    users: hub.roles,
    runs: actions.runs,
    /** Every job that was not skipped. A run's own `jobs` has the skipped ones too. */
    jobs: actions.jobs,
    requests: hub.requests,
    /** Pushes over HTTP, which leaves out people's `commit()`. */
    pushes: hub.pushes,
    /** Requests that were invalid or forbidden. A 404 for an absent thing and an injected fault are not among them. */
    refusals: hub.refusals,

    as: (login: string) => person(hub, actions, login),
    settle: (limits?: { maxRuns?: number }) => actions.settle(limits),
    schedule: () => actions.schedule(),
    readFile: (ref: string, file: string) => bare.readFile(ref, file),
    git: (...args: string[]) => bare.text(args),

    /** A GITHUB_TOKEN outside any workflow, for testing a client on its own. */
    jobToken(permissions: Permissions): string {
      const job = { id: 0, runId: 0, name: "test" };
      return issueToken(hub, { account: hub.account("github-actions[bot]"), permissions, job });
    },

    /** Registers an App, or with no manifest takes the one that the manifest flow made, and installs it. */
    installApp: (manifest?: Manifest) =>
      Object.assign(manifest ? registerApp(hub, manifest) : hub.app!, { installation: hub.nextId() }),
    webhooks: hub.webhooks,
    /** An OIDC token that holds whatever it is told to. */
    idToken: (claims: Record<string, any>) => idToken(hub, { account: hub.account(hub.owner), claims }, null),

    /** Uploads an image, and gives the address to put in an issue. That address serves nothing unsigned. */
    attach(bytes: Buffer, type = "image/png"): string {
      const address = `${hub.url}/user-attachments/assets/${randomUUID()}`;
      hub.attachments.set(address, { bytes, type });
      return address;
    },

    /** Gives the fault, whose `times` counts down as it strikes. */
    fail({ route, status, times = 1, afterWrite = false, message = STATUS_CODES[status] ?? "", headers = {} }: Fault) {
      const fault = { route: routeName(route), status, times, afterWrite, message, headers };
      hub.faults.push(fault);
      return fault;
    },

    /** Waits for `look` to find something, and fails if all runs end first. */
    async until<T>(look: () => T | Promise<T>): Promise<Exclude<NonNullable<T>, false>> {
      for (;;) {
        const idle = actions.idle;
        const result = await look();
        if (result) return result as Exclude<NonNullable<T>, false>;
        if (idle) throw new Error(`All runs ended before this was true: ${String(look)}`);
        await sleep(20);
      }
    },

    async close(): Promise<void> {
      await actions.stop();
      server.close().closeAllConnections();
      await hub.inTurn(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
    },
  });
}
