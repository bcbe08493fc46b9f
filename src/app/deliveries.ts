import { APP_VARIABLE, appAddress } from "../github/app-protocol.ts";
import { type GitHub, statusOf } from "../github/client.ts";
import { ensureComment } from "../github/comments.ts";
import { setGate } from "../github/jobs.ts";
import { NO_WORKFLOW, noWorkflowText, otherAddressText } from "../view/app.ts";
import { type App, keyOf, type Place } from "./app.ts";
import { onEvent } from "./events.ts";
import { Memory } from "./memory.ts";
import type { Delivered } from "./payload.ts";

/** Who answers a repository's events. */
type Mode = "app" | "action" | "no-workflow" | "other-address";

/** Only "app" is kept, so that setting the variable takes effect at once. */
const MODE_MS = 10 * 60_000;
/** A client costs more to make than to use, so a repository's deliveries share one. */
const VISIT_MS = 60_000;

class NotServed extends Error {
  readonly mode: Mode;

  constructor(mode: Mode) {
    super(mode);
    this.mode = mode;
  }
}

/** Acts on deliveries, for those repositories that have asked for the App. */
export class Deliveries {
  readonly #app: App;
  readonly #modes = new Memory<Mode>((mode) => (mode === "app" ? MODE_MS : 0));
  readonly #visits = new Memory<GitHub>(() => VISIT_MS);

  constructor(app: App) {
    this.#app = app;
  }

  /** Says what it did, and whether that took a call to GitHub. */
  async handle(event: string, payload: Delivered): Promise<{ said: string; mattered: boolean }> {
    const app = this.#app;
    const { id, name: repo, owner, default_branch: defaultBranch } = payload.repository;
    const place = { installation: payload.installation.id, id, owner: owner.login, repo, defaultBranch };
    const visit = await this.#visit(place);
    let mattered = false;
    // Far cheaper than an object with a new getter for each delivery.
    const github = new Proxy(visit, {
      get(target, name: keyof GitHub): unknown {
        mattered ||= name === "octokit";
        return target[name];
      },
    });
    try {
      return { said: await onEvent(github, event, payload), mattered };
    } catch (error) {
      if (error instanceof NotServed) return { said: await this.#explain(place, error.mode, payload), mattered };
      app.forgetRefusedToken(place, error);
      if (statusOf(error) !== 404 || (await hasWorkflow(github))) throw error;
      // The check is already pending, and nothing else would ever end that.
      const commit = event === "pull_request" && payload.pull_request?.head.sha;
      if (commit) await setGate(github, commit, { state: "error", description: NO_WORKFLOW });
      return { said: await this.#explain(place, "no-workflow", payload), mattered };
    }
  }

  /** The mode is looked up at the first call, so a delivery that needs none costs none. */
  #visit(place: Place): Promise<GitHub> {
    const app = this.#app;
    const admit = async (): Promise<void> => {
      const mode = await this.#modes.get(keyOf(place), async () => modeOf(await app.visit(place), app.settings.url));
      if (mode !== "app") throw new NotServed(mode);
    };
    // A repository may be renamed, or get another default branch, so those are part of the key.
    return this.#visits.get(JSON.stringify(place), () => app.visit(place, admit));
  }

  /** Answers someone who added the label or gave a command, once for each thread. */
  async #explain(place: Place, mode: Mode, { action, issue, comment }: Delivered): Promise<string> {
    if (mode === "action") return `${APP_VARIABLE} is not set, so the wake job answers.`;
    const github = await this.#app.visit(place);
    const text = (mode === "no-workflow" ? noWorkflowText : otherAddressText)(this.#app.settings.url);
    const isAsked = action !== "closed" && action !== "reopened";
    if (issue && isAsked && (comment || (await isFirstToReact(github, issue.number))))
      await ensureComment(github, issue.number, mode, text);
    return mode === "no-workflow" ? "The repository has no workflow." : `${APP_VARIABLE} names another server.`;
  }
}

/** `opened` and `labeled` come together, and only one of them gets to create the reaction. */
async function isFirstToReact({ octokit, repo }: GitHub, issue_number: number): Promise<boolean> {
  return (await octokit.reactions.createForIssue({ ...repo, issue_number, content: "confused" })).status === 201;
}

/** The variable that turns the wake job off is the one that turns the server on, so exactly one of them answers. */
async function modeOf(github: GitHub, address: string): Promise<Mode> {
  const { octokit, repo } = github;
  let value = (await ifPresent(octokit.actions.getRepoVariable({ ...repo, name: APP_VARIABLE })))?.data.value;
  if (value === undefined) {
    if (!(await hasWorkflow(github))) return "no-workflow";
    const shared = await ifPresent(
      octokit.paginate(octokit.actions.listRepoOrganizationVariables, { ...repo, per_page: 30 }),
    );
    value = shared?.find(({ name }) => name.toUpperCase() === APP_VARIABLE)?.value;
  }
  if (!value) return "action";
  try {
    return appAddress(value) === address ? "app" : "other-address";
  } catch {
    return "other-address";
  }
}

async function hasWorkflow({ octokit, repo, workflow }: GitHub): Promise<boolean> {
  return (await ifPresent(octokit.actions.getWorkflow({ ...repo, workflow_id: workflow }))) !== undefined;
}

/** A person's repository has no organization, which GitHub says with 422. */
async function ifPresent<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404 || statusOf(error) === 422) return undefined;
    throw error;
  }
}
