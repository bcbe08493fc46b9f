// The parts of the SDK that pdlc uses. Its full client would bring every other API into the bundle.
export { BaseAnthropic } from "@anthropic-ai/sdk/client";
export { APIError } from "@anthropic-ai/sdk/core/error";
export { oidcFederationProvider } from "@anthropic-ai/sdk/lib/credentials/oidc-federation";
export { WorkloadIdentityError } from "@anthropic-ai/sdk/lib/credentials/types";
export { Messages } from "@anthropic-ai/sdk/resources/messages/messages";
export { Models } from "@anthropic-ai/sdk/resources/models";
