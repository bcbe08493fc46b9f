import type { Workspace } from "./workspace.ts";

/** Keeps workspaces between uses, since moving one to another commit touches few files and making one writes all. */
export class Shelf {
  readonly #make: (commit: string) => Promise<Workspace>;
  readonly #renew: ((used: Workspace) => Promise<void>) | undefined;
  readonly #spares: Promise<Workspace | undefined>[] = [];

  /** `renew` undoes all that a user did. Without it, users must not be able to write. */
  constructor(make: (commit: string) => Promise<Workspace>, renew?: (used: Workspace) => Promise<void>) {
    this.#make = make;
    this.#renew = renew;
  }

  async lend<T>(commit: string, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const spare = await this.#spares.shift();
    await spare?.worktree.checkout(commit);
    const workspace = spare ?? (await this.#make(commit));
    try {
      const result = await use(workspace);
      this.#spares.push(this.#renewed(workspace));
      return result;
    } catch (error) {
      // After a fault, a command may still be running in it.
      await discard(workspace);
      throw error;
    }
  }

  async #renewed(workspace: Workspace): Promise<Workspace | undefined> {
    try {
      await this.#renew?.(workspace);
      return workspace;
    } catch {
      return discard(workspace);
    }
  }
}

/** Whatever cannot be removed goes with the scratch folder. */
async function discard(workspace: Workspace): Promise<undefined> {
  await workspace.dispose().catch(() => {});
  return undefined;
}
