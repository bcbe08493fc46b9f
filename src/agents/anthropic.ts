import type { ClientOptions } from "@anthropic-ai/sdk";
import type { Message } from "@anthropic-ai/sdk/resources/messages/messages";
import { messageOf } from "../core/errors.ts";
import { explainApiError } from "./api-errors.ts";
import { type Listener, type Model, ModelError, type ModelRequest } from "./model.ts";
import type { Messages, Models } from "./sdk.ts";
import { sdkFetch } from "./sdk-fetch.ts";

interface Federation {
  ruleId: string;
  organizationId: string;
  serviceAccountId?: string;
  /** Mints a new token each time, since each can be exchanged only once. */
  identityToken: () => Promise<string>;
}

export type SignIn = { baseUrl?: string } & ({ apiKey: string } | { federation: Federation });

interface Client {
  messages: Messages;
  models: Models;
}

const API = "https://api.anthropic.com";

/** The Claude API. The SDK is loaded by the first request, so a job that asks no model does not pay for it. */
export function connectModel(signIn: SignIn): Model {
  let opening: Promise<Client> | undefined;
  return {
    async stream(request, listener) {
      const client = await (opening ??= openClient(signIn));
      try {
        return await send(client, request, listener).catch((error: unknown) => {
          // The client has now dropped its exchanged token, and gets a new one.
          const stale = "federation" in signIn && error instanceof Error && "status" in error && error.status === 401;
          if (stale) return send(client, request, listener);
          throw error;
        });
      } catch (error) {
        listener.signal.throwIfAborted();
        throw await explainFault(error, request.model);
      }
    },
  };
}

/** Asks whether the sign-in may use a model, which costs nothing. Throws with the fix if not. */
export async function checkModel(signIn: SignIn, modelId: string): Promise<void> {
  const client = await openClient(signIn);
  try {
    await client.models.retrieve(modelId, {}, { timeout: 30_000 });
  } catch (error) {
    throw await explainFault(error, modelId);
  }
}

function send(client: Client, request: ModelRequest, listener: Listener): Promise<Message> {
  return client.messages
    .stream(request, { signal: listener.signal })
    .on("streamEvent", (event) => {
      if (event.type === "message_start") listener.onStart(event.message.usage);
      if (event.type === "content_block_delta") listener.onOutput(Buffer.byteLength(JSON.stringify(event.delta)));
    })
    .finalMessage();
}

async function openClient(signIn: SignIn): Promise<Client> {
  const baseURL = (signIn.baseUrl?.trim() || API).replace(/\/$/, "");
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw new ModelError("lasting", "The Claude API's address is not a URL.", `Give one such as ${API}.`);
  }
  const { BaseAnthropic, Messages, Models } = await import("./sdk.ts");
  const client = new BaseAnthropic({
    ...(await credentials(signIn, baseURL)),
    baseURL,
    fetch: sdkFetch as unknown as typeof fetch,
    // The loop retries, since it must reserve money for each try.
    maxRetries: 0,
    logLevel: "off",
    openTelemetry: false,
    webhookKey: null,
  });
  // No option stops the SDK from taking headers out of ANTHROPIC_CUSTOM_HEADERS, where they could replace the sign-in.
  Reflect.get(client, "_options").defaultHeaders = undefined;
  return { messages: new Messages(client), models: new Models(client) };
}

async function credentials(signIn: SignIn, baseURL: string): Promise<ClientOptions> {
  if ("apiKey" in signIn) {
    const apiKey = signIn.apiKey.trim();
    if (/^[ -~]+$/.test(apiKey)) return { apiKey };
    const cause = "The Claude API key is empty or holds a character that no key has.";
    throw new ModelError("lasting", cause, "Set ANTHROPIC_API_KEY again.");
  }
  const { ruleId, organizationId, serviceAccountId, identityToken } = signIn.federation;
  const { oidcFederationProvider } = await import("./sdk.ts");
  const identityTokenProvider = (): Promise<string> =>
    identityToken().catch((error: unknown) => {
      const cause = `No identity token could be had (${messageOf(error)}).`;
      throw new ModelError("lasting", cause, "Give the job the permission `id-token: write`.");
    });
  const exchange = { federationRuleId: ruleId, organizationId, serviceAccountId, identityTokenProvider };
  return { credentials: oidcFederationProvider({ ...exchange, baseURL, fetch }) };
}

async function explainFault(error: unknown, modelId: string): Promise<ModelError> {
  const { APIError, WorkloadIdentityError } = await import("./sdk.ts");
  if (error instanceof Error && error.cause instanceof ModelError) return error.cause;
  if (error instanceof APIError) return explainApiError(error, modelId);
  if (error instanceof WorkloadIdentityError) {
    const { statusCode, message } = error;
    const passing =
      statusCode === null ? message.startsWith("Failed to reach") : statusCode === 429 || statusCode >= 500;
    const fix = passing ? "Try again later." : "Check the federation rule and its ids in the Claude Console.";
    return new ModelError(passing ? "passing" : "lasting", `The keyless sign-in failed (${message}).`, fix);
  }
  return new ModelError("passing", `The Claude API's answer broke off (${messageOf(error)}).`, "Try again later.");
}
