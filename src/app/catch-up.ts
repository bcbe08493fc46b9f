import { type Clock, systemClock } from "../core/clock.ts";
import { messageOf } from "../core/errors.ts";
import type { App } from "./app.ts";
import { mayMatter } from "./payload.ts";

const HOUR_MS = 3_600_000;
/** GitHub keeps deliveries for three days. */
const KEPT_MS = 72 * HOUR_MS;
const PAUSE_MS = 5 * 60_000;
const MOST_PAGES = 200;

/** GitHub never retries a delivery. This asks it to: at the start for all that it keeps, and then for the last hour's. */
export async function keepCatchingUp(app: App, signal: AbortSignal, clock: Clock = systemClock): Promise<void> {
  const { log } = app.probot;
  let since = clock.now() - KEPT_MS;
  while (!signal.aborted) {
    try {
      const startedAt = clock.now();
      const missed = await missedSince(app, since, signal);
      for (const id of missed) {
        if (!signal.aborted) await app.octokit.request(`POST /app/hook/deliveries/{id}/attempts`, { id: String(id) });
      }
      log.info({ redelivered: missed.length }, "Caught up.");
      since = startedAt - HOUR_MS;
    } catch (error) {
      log.error({ reason: messageOf(error) }, "Could not catch up on missed deliveries, and will try again.");
    }
    // The jitter keeps copies of the server from asking at the same moment.
    await clock.sleep(PAUSE_MS * (0.5 + Math.random()), signal).catch(() => {});
  }
}

/** The deliveries of which no attempt has succeeded, oldest first. */
async function missedSince(app: App, since: number, signal: AbortSignal): Promise<(number | bigint)[]> {
  const mended = new Set<string>();
  const missed: (number | bigint)[] = [];
  let pages = 0;
  for await (const { data } of app.octokit.paginate.iterator("GET /app/hook/deliveries", { per_page: 100 })) {
    // The list is newest first, so a redelivery comes before the attempt that it mends.
    for (const { id, guid, event, action, redelivery, status_code: status, delivered_at } of data) {
      if (Date.parse(delivered_at) < since) return missed.reverse();
      if (status >= 200 && status < 300) {
        if (redelivery) mended.add(guid);
      } else if (!redelivery && !mended.has(guid) && mayMatter(event, action)) missed.push(id);
    }
    pages += 1;
    if (pages === MOST_PAGES) app.probot.log.warn("Older deliveries are left to each repository's daily sweep.");
    if (pages === MOST_PAGES || signal.aborted) break;
  }
  return missed.reverse();
}
