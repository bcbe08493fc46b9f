/// <reference types="node" />
export type Role = "admin" | "maintain" | "write" | "triage" | "read";
export type Permissions = Record<string, "read" | "write" | "none">;
export type MergeMethod = "merge" | "squash" | "rebase";
/** New contents by path; null deletes the file. */
export type Files = Record<string, string | Buffer | null>;

export interface Account {
  id: number;
  login: string;
  type: "User" | "Bot" | "Organization";
}

/** Who acts. A job's token has `permissions` and a `job`; a person is bound by their role alone. */
export interface Caller {
  account: Account;
  permissions?: Permissions;
  job?: { id: number; runId: number; name: string };
  /** What the job may ask the OIDC provider to sign. */
  claims?: Record<string, string>;
  /** An App that has signed in as itself, and not as its installation. */
  isApp?: boolean;
  /** When an installation's token stops working. */
  expires?: number;
}

export interface Settings {
  /** Contexts that must be green before anything merges into the default branch. */
  requiredChecks: string[];
  /** The App that those checks must come from, if they are pinned. */
  requiredChecksFrom?: number;
  /** A ruleset demands signatures on every branch, and a classic protection rule on the default branch. */
  requiredSignatures?: "ruleset" | "classic";
  /** False on a server that has no key to sign with. */
  signsCommits: boolean;
  actionsMayOpenPulls: boolean;
  /** Whether the organization forbids turning that on. */
  actionsPullsLocked?: boolean;
  /** Contexts that the default branch's classic protection requires. */
  protectedChecks?: string[];
  /** Labels that were created on their own, and the names of rulesets and of the organization's secrets. */
  labels?: string[];
  rulesetNames?: string[];
  organizationSecrets?: string[];
  drafts: boolean;
  /** Whether merges into the default branch must go through the queue. */
  mergeQueue: boolean;
  mergeQueueMethod: "merge" | "squash";
  /** False on plans and servers that lack the feature. */
  rulesets: boolean;
  subIssues: boolean;
  private: boolean;
  /** The requests that all jobs' tokens share. A test never lasts the hour. */
  hourlyRequests: number;
  /** How many more pushes are taken and then rejected with `(failure)`, as during an incident. */
  failingPushes: number;
  /** While set, a pull request keeps naming the commit that its branch has left. */
  headsLag?: boolean;
  /** While set, only a person can change whether a pull request is a draft. */
  draftsArePeoples?: boolean;
}

export interface Authored {
  id: number;
  user: Account;
  body: string;
  createdAt: string;
  updatedAt: string;
}

export interface Issue extends Authored {
  number: number;
  title: string;
  state: "open" | "closed";
  stateReason?: string;
  closedAt?: string;
  labels: string[];
  events: { id: number; event: string; actor: Account; createdAt: string; label?: string }[];
  subIssues: number[];
  blockedBy: number[];
}

export interface Pull extends Issue {
  pullId: number;
  draft: boolean;
  head: string;
  headSha: string;
  /** The owner of the fork that holds the head branch. */
  fork?: string;
  base: string;
  /** As on GitHub, this follows the base branch only when the pull request itself changes. */
  baseSha: string;
  /** The test merge while open (none if it conflicts), and the commit that landed once merged. */
  mergeSha?: string;
  mergedBy?: Account;
  /** The base branch's tip just before the merge. */
  mergedOnto?: string;
  /** Its commits, oldest first. `id` orders them among comments and reviews. */
  commits: { id: number; sha: string; author: string; message: string; createdAt: string }[];
}

export interface Comment extends Authored {
  number: number;
  /** Earlier bodies, oldest first. */
  edits: string[];
}

export interface Review extends Authored {
  number: number;
  state: "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED";
  commitId: string;
}

export interface ReviewComment extends Authored {
  number: number;
  reviewId: number;
  commitId: string;
  path: string;
  line: number;
  side: string;
  startLine?: number;
  position: number;
  diffHunk: string;
  inReplyTo?: number;
  resolved: boolean;
}

export interface Reaction {
  id: number;
  user: Account;
  content: string;
  number: number;
  commentId?: number;
  createdAt: string;
}

export interface Status {
  id: number;
  sha: string;
  context: string;
  state: "error" | "failure" | "pending" | "success";
  description: string | null;
  targetUrl: string | null;
  creator: Account;
  createdAt: string;
}

/** A check run. A job's own has only the first three fields. */
export interface Check {
  sha: string;
  name: string;
  conclusion?: string;
  id?: number;
  appId?: number;
  externalId?: string;
  detailsUrl?: string;
  title?: string;
  summary?: string;
  annotations?: { path: string; start_line: number; annotation_level: string; title?: string; message: string }[];
  actions?: { label: string; description: string; identifier: string }[];
}

export interface QueueEntry {
  pull: Pull;
  by: Caller;
  headSha: string;
  group?: { ref: string; sha: string; parent: string };
}

export interface HubEvent {
  name: string;
  by: Caller;
  payload: Record<string, any>;
  /** GITHUB_REF and GITHUB_SHA. Workflow files are read at this commit. */
  ref: string;
  sha: string;
  pull?: Pull;
  /** For `paths` filters. */
  changedFiles?: () => Promise<string[]>;
  /** How many `workflow_run` links led here. */
  depth?: number;
}

export interface RequestRecord {
  method: string;
  /** Octokit's name for it, such as `issues.createComment`, or `graphql`. */
  route: string;
  path: string;
  body?: any;
  status: number;
  actor?: string;
  authorization?: string;
  job?: Caller["job"];
  /** In milliseconds since the epoch. */
  answeredAt?: number;
}

export interface RefUpdate {
  ref: string;
  before?: string;
  after?: string;
}

export function isPull(issue: Issue): issue is Pull {
  return "head" in issue;
}
