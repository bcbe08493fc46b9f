/** A fault that a person can mend. The message names the cause, and `fix` the next step. */
export class PdlcError extends Error {
  readonly fix: string;

  constructor(cause: string, fix: string, options?: ErrorOptions) {
    super(cause, options);
    this.name = "PdlcError";
    this.fix = fix;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause and, where one is known, the fix. */
export function explain(error: unknown): string {
  return error instanceof PdlcError ? `${error.message} ${error.fix}` : messageOf(error);
}
