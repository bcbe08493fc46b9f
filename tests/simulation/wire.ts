/** All that lies between a job and the world outside its process. Every fault of a job comes in through it. */
export interface Wire {
  /** Carries one request and its reply. `write` names it, if it changes something. It rejects with a Refusal. */
  cross<T>(request: { write: string | undefined; isGit?: boolean }, serve: () => Promise<T>): Promise<T>;
  /** Throws if the disk is full. */
  writeToDisk(): void;
}

export const SOUND_WIRE: Wire = { cross: (_request, serve) => serve(), writeToDisk() {} };
