/** Like `Promise.all`, but a failure waits for the others, so that nothing is left running unseen. */
export async function allSettled<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
