import { setSecret } from "@actions/core";
import { request, textOf } from "../net/request.ts";

const TIMEOUT_MS = 30_000;

/** The job's OIDC token. The toolkit's own call for it would load a second HTTP stack into every job. */
export async function identityToken(audience: string): Promise<string> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: token } = process.env;
  const response = await request(`${url}&audience=${encodeURIComponent(audience)}`, {
    headers: { authorization: `Bearer ${token}` },
    timeoutMs: TIMEOUT_MS,
  });
  const said = await textOf(response);
  const { value } = response.ok ? (JSON.parse(said) as { value?: string }) : {};
  if (!value) throw new Error(`GitHub gave no identity token (status ${response.status})`);
  setSecret(value);
  return value;
}
