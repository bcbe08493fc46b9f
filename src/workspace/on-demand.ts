import type { Workspace } from "./workspace.ts";

/** Gives a workspace, the same one at each call. */
export type Open = () => Promise<Workspace>;

/** Borrows a workspace only once `use` asks for it, and keeps it until `use` is done. */
export async function onDemand<T>(
  lend: (hold: (workspace: Workspace) => Promise<T>) => Promise<T>,
  use: (open: Open) => Promise<T>,
): Promise<T> {
  let opened: Promise<Workspace> | undefined;
  let loan: Promise<unknown> | undefined;
  const open: Open = () =>
    (opened ??= new Promise((resolve, reject) => {
      loan = lend((workspace) => {
        resolve(workspace);
        return result;
      }).catch(reject);
    }));
  const result = Promise.resolve(open).then(use);
  return result.finally(() => loan);
}
