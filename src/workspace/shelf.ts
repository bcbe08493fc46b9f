import type { Workspace } from "./workspace.ts";

/** Keeps workspaces between uses, since moving one to another commit touches few files and making one writes all. */
export class Shelf {
  readonly #make: (commit: string) => Promise<Workspace>;
  readonly #renew: ((used: Workspace) => Promise<void>) | undefined;
  readonly #spares: Promise<Workspace | undefined>[] = [];
  readonly #shared = new Map<string, { users: number; workspace: Promise<Workspace> }>();

  /** `renew` undoes all that a borrower did. Without it, workspaces can only be shared. */
  constructor(make: (commit: string) => Promise<Workspace>, renew?: (used: Workspace) => Promise<void>) {
    this.#make = make;
    this.#renew = renew;
  }

  async lend<T>(commit: string, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = await this.#take(commit);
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

  /** For users who cannot write: all who are at one commit at the same time get the same workspace. */
  async share<T>(commit: string, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const loan = this.#shared.get(commit) ?? { users: 0, workspace: this.#take(commit) };
    this.#shared.set(commit, loan);
    loan.users += 1;
    try {
      return await use(await loan.workspace);
    } finally {
      loan.users -= 1;
      if (loan.users === 0) {
        this.#shared.delete(commit);
        this.#spares.push(loan.workspace.catch(() => undefined));
      }
    }
  }

  async #take(commit: string): Promise<Workspace> {
    const spare = await this.#spares.shift();
    await spare?.worktree.checkout(commit);
    return spare ?? this.#make(commit);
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
