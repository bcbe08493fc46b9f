// An App's webhooks: signed, unordered, never retried, and listed for redelivery.
import { createHmac, randomUUID } from "node:crypto";
import { type Hub, now } from "./hub.ts";
import { repositoryJson, userJson } from "./json.ts";
import type { HubEvent } from "./model.ts";

export interface Delivery {
  /** Real ids are too large for a double. */
  id: bigint;
  guid: string;
  event: string;
  action?: string;
  body: string;
  redelivery: boolean;
  deliveredAt: string;
  /** 0 when nothing answered. */
  status: number;
  answer: string;
}

const TIMEOUT_MS = 10_000;

export function webhookHeaders(secret: string, event: string, body: string, guid: string = randomUUID()) {
  return {
    "content-type": "application/json",
    "x-github-event": event,
    "x-github-delivery": guid,
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  };
}

export class Webhooks {
  /** Those that have ended, oldest first. */
  readonly deliveries: Delivery[] = [];
  readonly #hub: Hub;
  readonly #track: (work: Promise<unknown>) => unknown;

  /** `track` makes `settle` wait for a delivery. */
  constructor(hub: Hub, track: (work: Promise<unknown>) => unknown) {
    this.#hub = hub;
    this.#track = track;
    hub.listeners.push(async (event) => this.#hear(event));
  }

  redeliver(delivery: Delivery): void {
    this.#track(this.#send({ ...delivery, redelivery: true }));
  }

  /** Unlike workflows, an App hears what GITHUB_TOKEN does, and pull requests that have conflicts. */
  #hear({ name, by, payload }: HubEvent): void {
    const hub = this.#hub;
    if (!hub.app?.installation || !hub.app.manifest.default_events.includes(name)) return;
    const body = JSON.stringify({
      ...payload,
      repository: repositoryJson(hub),
      sender: userJson(hub, by.account),
      installation: { id: hub.app.installation },
    });
    this.#track(this.#send({ guid: randomUUID(), event: name, action: payload.action, body, redelivery: false }));
  }

  async #send(delivery: Pick<Delivery, "guid" | "event" | "action" | "body" | "redelivery">): Promise<void> {
    const { secret, manifest } = this.#hub.app!;
    const { event, body, guid } = delivery;
    const headers = webhookHeaders(secret, event, body, guid);
    const outcome = await fetch(manifest.hook_attributes.url, {
      method: "POST",
      headers,
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
      .then(async (response) => ({ status: response.status, answer: await response.text() }))
      .catch((error) => ({ status: 0, answer: String(error) }));
    const id = 3_800_000_000_000_000_001n + BigInt(this.deliveries.length);
    this.deliveries.push({ ...delivery, ...outcome, id, deliveredAt: now() });
  }
}
