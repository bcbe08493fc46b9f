import { Refusal } from "../refusal.ts";
import { created, type Routes } from "./route.ts";

export const signingRoutes: Routes = {
  /** GitHub signs a bot's commit only if it names no author, committer or signature. */
  async "git.createCommit"({ hub, by, body, need }) {
    need("contents", "write");
    const { tree, parents = [], message, author, committer, signature } = body;
    const kindOf = async (sha: string) => (await hub.bare.attempt(["cat-file", "-t", sha])).stdout.trim();
    if ((await kindOf(tree)) !== "tree") throw new Refusal(422, "Tree SHA does not exist");
    for (const parent of parents) {
      if ((await kindOf(parent)) !== "commit")
        throw new Refusal(422, "Parent SHA does not exist or is not a commit object");
    }
    let sha = await hub.bare.commit(tree, parents, message.trimEnd(), author?.name ?? by.account.login);
    const verified = hub.settings.signsCommits && by.account.type === "Bot" && !(author || committer || signature);
    if (verified) {
      const input = `${await hub.bare.text(["cat-file", "commit", sha])}\n`.replace("\n\n", "\ngpgsig stand-in\n\n");
      sha = await hub.bare.text(["hash-object", "-t", "commit", "-w", "--stdin"], { input });
      hub.verified.add(sha);
    }
    return created({ sha, tree: { sha: tree }, verification: { verified, reason: verified ? "valid" : "unsigned" } });
  },
};
