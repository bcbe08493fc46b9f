import { type GitHub, statusOf } from "./client.ts";

type Access = "admin" | "write" | "none";

/** A person's permission on the repository, which is the only authority. An account that cannot be looked up has none. */
export async function accessOf({ octokit, repo }: GitHub, username: string | undefined): Promise<Access> {
  if (!username) return "none";
  try {
    const { permission } = (await octokit.repos.getCollaboratorPermissionLevel({ ...repo, username })).data;
    return permission === "admin" || permission === "write" ? permission : "none";
  } catch (error) {
    if (statusOf(error) === 404) return "none";
    throw error;
  }
}

export type AccessLookup = (username: string | undefined) => Promise<Access>;

/** Asks once for each person. */
export function accessLookup(github: GitHub): AccessLookup {
  const known = new Map<string | undefined, Access>();
  return async (username) => {
    const access = known.get(username) ?? (await accessOf(github, username));
    known.set(username, access);
    return access;
  };
}
