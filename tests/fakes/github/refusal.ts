/** An error answer, as GitHub words it. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors?: unknown[];
  readonly headers: Record<string, string>;
  /** False where the answer is no mistake of the caller's: a thing that is absent, or an injected fault. */
  readonly blames: boolean;
  /** The `message` field of the answer. */
  readonly summary: string;

  constructor(
    status: number,
    summary: string,
    more: { errors?: unknown[]; headers?: Record<string, string>; blames?: boolean } = {},
  ) {
    super(more.errors ? `${summary}: ${JSON.stringify(more.errors)}` : summary);
    this.status = status;
    this.summary = summary;
    this.errors = more.errors;
    this.headers = more.headers ?? {};
    this.blames = more.blames ?? true;
  }
}

export function found<T>(thing: T | undefined): T {
  if (thing === undefined) throw new Refusal(404, "Not Found", { blames: false });
  return thing;
}

export function invalid(resource: string, message: string, field?: string): Refusal {
  return new Refusal(422, "Validation Failed", { errors: [{ resource, code: "custom", field, message }] });
}

export function checkText(resource: string, field: string, text: string, { max = 65_536, blank = true } = {}): void {
  if (!blank && text.trim() === "") throw invalid(resource, `${field} cannot be blank`, field);
  if (text.length > max && Array.from(text).length > max) {
    throw invalid(resource, `${field} is too long (maximum is ${max} characters)`, field);
  }
}
