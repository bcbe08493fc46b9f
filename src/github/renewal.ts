import type { Clock } from "../core/clock.ts";
import type { Grant } from "./app-protocol.ts";

/** A token that is renewed when half of its life is over. While that fails, the other half is used. */
export async function renewing(
  get: () => Promise<Grant>,
  clock: Pick<Clock, "now">,
  onFailure: (error: unknown) => void,
): Promise<{ app: Grant["app"]; token: () => Promise<string> }> {
  let [askedAt, grant] = [clock.now(), await get()];
  let renewal: Promise<void> | undefined;
  const isPast = (share: number): boolean => clock.now() > askedAt + grant.seconds * 1000 * share;
  const renew = async (): Promise<void> => {
    try {
      [askedAt, grant] = [clock.now(), await get()];
    } catch (error) {
      if (isPast(1)) throw error;
      onFailure(error);
    } finally {
      renewal = undefined;
    }
  };
  return {
    app: grant.app,
    async token() {
      if (isPast(0.5)) await (renewal ??= renew());
      return grant.token;
    },
  };
}
