/** A request that is its sender's fault. The message goes back to them, so it holds nothing secret. */
export class Refusal extends Error {
  readonly code: 400 | 401 | 403 | 404 | 413;

  constructor(code: Refusal["code"], reason: string) {
    super(reason);
    this.code = code;
  }
}
