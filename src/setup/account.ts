import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { systemClock } from "../core/clock.ts";
import { messageOf, PdlcError } from "../core/errors.ts";
import { baseName } from "../gate/paths.ts";
import { connect, type GitHub, statusOf } from "../github/client.ts";
import type { Environment } from "../sandbox/runner.ts";
import { WORKFLOW } from "./workflows.ts";

interface Address {
  host: string;
  serverUrl: string;
  apiUrl: string;
  owner: string;
  repo: string;
}

const TOKEN_NAME = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/;

/** Where a git remote's repository would be, if its host is a GitHub. */
export function addressOf(remote: string): Address | undefined {
  const spelt = remote.includes("://") ? remote : remote.replace(/^([^/:]{2,}):\/?/, "ssh://$1/");
  const url = URL.canParse(spelt) ? new URL(spelt) : undefined;
  const [, owner, repo] = /^\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(url?.pathname ?? "") ?? [];
  if (!url?.hostname || !owner || !repo) return undefined;
  const host = (url.protocol.startsWith("http") ? url.host : url.hostname)
    .toLowerCase()
    .replace(/^(ssh|www)\.(?=github\.com$)/, "");
  const serverUrl = `${url.protocol === "http:" && !isCloud(host) ? "http" : "https"}://${host}`;
  return { host, serverUrl, apiUrl: isCloud(host) ? `https://api.${host}` : `${serverUrl}/api/v3`, owner, repo };
}

/** The checkout's repository on GitHub, as the person sees it, or why it cannot be reached. */
export async function signIn(top: string, env: Environment): Promise<GitHub | PdlcError> {
  const remotes = (await outputOf("git", ["remote"], top, env)).split("\n");
  const remote = remotes.includes("origin") ? "origin" : (remotes[0] ?? "");
  const address = addressOf(await outputOf("git", ["remote", "get-url", "--", remote], top, env));
  if (!address)
    return new PdlcError("The checkout has no remote on GitHub.", "Add one with `git remote add origin <url>`.");
  const { host, ...place } = address;
  const token = await tokenFor(host, top, env);
  if (!token) {
    const variables = isCloud(host) ? "GH_TOKEN" : `GH_HOST=${host} and GH_ENTERPRISE_TOKEN`;
    return new PdlcError(`You are not signed in to ${host}.`, `Run \`gh auth login\`, or set ${variables}.`);
  }
  const github = connect(
    { ...place, defaultBranch: "", login: "", workflow: baseName(WORKFLOW), token: async () => token },
    systemClock,
  );
  try {
    const { data } = await github.octokit.repos.get(github.repo);
    return { ...github, defaultBranch: data.default_branch };
  } catch (error) {
    const fix =
      statusOf(error) === 401
        ? "Sign in again."
        : "Check the remote, the network, and that your token may see the repository.";
    return new PdlcError(`${github.url} cannot be read (${messageOf(error)}).`, fix);
  }
}

/** A token goes only to the host that it is for: the remote may be on a server that is no GitHub at all. */
async function tokenFor(host: string, top: string, env: Environment): Promise<string> {
  const enterprise = env.GH_HOST?.toLowerCase() === host ? [env.GH_ENTERPRISE_TOKEN, env.GITHUB_ENTERPRISE_TOKEN] : [];
  const given = (isCloud(host) ? [env.GH_TOKEN, env.GITHUB_TOKEN] : enterprise).find((token) => token?.trim());
  if (given) return given.trim();
  const withoutTokens = Object.fromEntries(Object.entries(env).filter(([name]) => !TOKEN_NAME.test(name)));
  return outputOf("gh", ["auth", "token", "--hostname", host], top, withoutTokens);
}

function isCloud(host: string): boolean {
  return host === "github.com" || host.endsWith(".ghe.com");
}

/** Empty if the program fails or is absent. */
function outputOf(program: string, args: readonly string[], cwd: string, env: Environment): Promise<string> {
  return promisify(execFile)(program, args, { cwd, env, timeout: 30_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => "",
  );
}
