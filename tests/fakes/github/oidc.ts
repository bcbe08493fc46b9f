import { generateKeyPairSync, type KeyPairKeyObjectResult, randomUUID, sign } from "node:crypto";
import type { Hub } from "./hub.ts";
import type { Caller } from "./model.ts";
import { Refusal } from "./refusal.ts";

export const ISSUER_PATH = "/_services/token";
let keys: KeyPairKeyObjectResult | undefined;

function keyPair(): KeyPairKeyObjectResult {
  return (keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 }));
}

export function publicKeys(): object {
  return { keys: [{ ...keyPair().publicKey.export({ format: "jwk" }), kid: "1", alg: "RS256", use: "sig" }] };
}

export function idToken(hub: Hub, by: Caller, audience: string | null): string {
  if (!by.claims) throw new Refusal(403, "This is not a job's token for OIDC requests.");
  const iat = Math.floor(Date.now() / 1000);
  const aud = audience ?? `${hub.url}/${hub.owner}`;
  const claims = { iss: hub.url + ISSUER_PATH, aud, jti: randomUUID(), iat, nbf: iat, exp: iat + 300, ...by.claims };
  const parts = [{ typ: "JWT", alg: "RS256", kid: "1" }, claims];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), keyPair().privateKey).toString("base64url")}`;
}
