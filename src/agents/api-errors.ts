import type { APIError } from "@anthropic-ai/sdk";
import { clip } from "../core/text.ts";
import { ModelError, PartRefused, type RequestPart, tooLong } from "./model.ts";

const WAIT = "Try again later.";
const RAISE_LIMIT = "Raise the limit in the Claude Console, or wait until it resets.";
const OTHER_MODEL = "name another model under `models` in .pdlc/config.yml.";

/** What an answer of the API, or an error inside its stream, means for the person who runs pdlc. */
export function explainApiError(error: APIError, modelId: string): ModelError {
  const { status, type, errorCode } = error;
  const said = clip(String(error.apiMessage ?? error.message), 400);
  const lasting = (cause: string, fix: string): ModelError => new ModelError("lasting", `${cause} (${said}).`, fix);

  // Spend caps come as 429s too, and no wait mends them.
  if (errorCode?.endsWith("spend_limit_reached") || (status === 400 && /(usage|spend) limit/i.test(said))) {
    return lasting("The Claude account has reached its spend limit", RAISE_LIMIT);
  }
  if (status === 401) {
    return lasting("The Claude API did not accept the sign-in", "Check ANTHROPIC_API_KEY, or the federation rule.");
  }
  if (status === 402 || (status === 400 && /credit balance/i.test(said))) {
    return lasting("The Claude account has a billing problem", "Check its billing in the Claude Console.");
  }
  if (status === 403) {
    return lasting(`The Claude account may not use ${modelId}`, `Allow it in the Claude Console, or ${OTHER_MODEL}`);
  }
  if (status === 404) {
    return lasting(`The Claude API does not know the model ${modelId}`, `Check the API's address, or ${OTHER_MODEL}`);
  }
  // These 400s have no code. Should their wording change, the last case still passes it on.
  if (status === 400 && /retention/i.test(said)) {
    return lasting(`${modelId} needs 30-day data retention`, `Turn that on in the Claude Console, or ${OTHER_MODEL}`);
  }
  if (status === 413 || (status === 400 && /prompt is too long|context (window|limit)/i.test(said))) {
    return tooLong(modelId);
  }
  if (status === 429 || status === 529 || type === "rate_limit_error" || type === "overloaded_error") {
    const cause = `The Claude API is rate-limited or overloaded (${said}).`;
    return new ModelError("busy", cause, WAIT, retryAfterMs(error));
  }
  if (status === undefined || status === 408 || status === 409 || status >= 500) {
    return new ModelError("passing", `The Claude API failed (${said}).`, WAIT, retryAfterMs(error));
  }
  const refusal = lasting(`The Claude API refused a request to ${modelId}`, `Mend what it names, or ${OTHER_MODEL}`);
  const part = status === 400 ? partNamedIn(said) : undefined;
  return part ? new PartRefused(part, refusal) : refusal;
}

function partNamedIn(said: string): RequestPart | undefined {
  const [, image] = /messages\.0\.content\.(\d+)\.image/.exec(said) ?? [];
  if (image) return { image: Number(image) };
  if (/signature.{1,10}thinking/i.test(said)) return "thinking";
  // A schema within all the stated limits can still pass the unstated one on its compiled size.
  return /grammar|schema/i.test(said) ? "strictness" : undefined;
}

function retryAfterMs({ headers }: APIError): number | undefined {
  const seconds = Number.parseFloat(headers?.get("retry-after") ?? "");
  return seconds >= 0 ? seconds * 1000 : undefined;
}
