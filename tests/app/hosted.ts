import { expect, onTestFailed, onTestFinished, vi } from "vitest";
import { type GitHubOptions, startGitHub } from "../fakes/github/index.ts";
import { webhookHeaders } from "../fakes/github/webhooks.ts";
import { installApp, WEBHOOKS } from "../support/app-server.ts";
import { idleWorkflow, WORKFLOW } from "./workflow.ts";

/** The stand-in and the App's server, for one test. */
export async function hosted(options: GitHubOptions = {}) {
  const github = await startGitHub({
    users: { maya: "admin" },
    files: { [WORKFLOW]: idleWorkflow() },
    apiPrefix: "/api/v3",
    ...options,
  });
  const app = await installApp(github);
  onTestFailed(() => console.log(app.log()));
  onTestFinished(async () => {
    await github.close();
    await app.close();
  });
  await expectLogged(app, "Caught up.");

  return {
    github,
    app,
    maya: github.as("maya"),
    /** The routes that were called while `work` and all that followed from it ran. */
    callsOf: async (work: () => Promise<unknown>) => {
      const before = github.requests.length;
      await work();
      await github.settle();
      return github.requests.slice(before).map(({ route }) => route);
    },
    dispatched: () =>
      github.runs.flatMap(({ event: { payload } }) =>
        payload.inputs ? `${payload.inputs.job} ${payload.inputs.target}` : [],
      ),
    deliver: (event: string, body: string, headers: Record<string, string> = {}) =>
      fetch(app.url + WEBHOOKS, {
        method: "POST",
        headers: { ...webhookHeaders(app.registration.secret, event, body), ...headers },
        body,
      }),
  };
}

export function expectLogged(app: { log(): string }, text: string) {
  return vi.waitFor(() => expect(app.log()).toContain(text), { timeout: 60_000 });
}
