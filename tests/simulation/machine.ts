import type { Clock } from "../../src/core/clock.ts";
import { GitError } from "../../src/git/git.ts";
import { Refusal } from "../fakes/github/refusal.ts";
import type { Fault } from "./faults.ts";
import { MINUTE, SECOND } from "./time.ts";
import type { Wire } from "./wire.ts";
import type { World } from "./world.ts";

const NEVER = () => new Promise<never>(() => {});

/** The runner of one job. Once it is dead, no timer of its fires and no request of its leaves, so its code stops. */
export class Machine implements Wire, Clock {
  /** Settles when GitHub gives the runner up. */
  readonly lost: Promise<void>;
  readonly name: string;
  isCutOff = false;
  readonly #world: World;
  readonly #timers = new Set<() => void>();
  #giveUp = () => {};
  #isDead = false;
  #isFull = false;
  #isExpired = false;

  constructor(world: World, name: string) {
    this.#world = world;
    this.name = name;
    this.lost = new Promise((resolve) => {
      this.#giveUp = resolve;
    });
  }

  now(): number {
    return this.#world.time.now;
  }

  jitter(): number {
    return this.#world.dice.fraction();
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    if (this.#isDead) return NEVER();
    if (signal?.aborted) return Promise.reject(signal.reason);
    return new Promise((resolve, reject) => {
      const forget = () => {
        callOff();
        this.#timers.delete(forget);
        signal?.removeEventListener("abort", end);
      };
      const end = () => {
        forget();
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      const callOff = this.#world.time.after(ms, end);
      this.#timers.add(forget);
      signal?.addEventListener("abort", end);
    });
  }

  kill(): void {
    this.#isDead = true;
    for (const forget of this.#timers) forget();
    this.#giveUp();
  }

  strikes(fault: Fault, what = ""): boolean {
    const strikes = !this.#isDead && this.#world.faults.strikes(fault);
    if (strikes) this.#world.note(`${this.name}: FAULT ${fault} ${what}`);
    return strikes;
  }

  writeToDisk(): void {
    this.#isFull ||= this.strikes("disk full");
    if (this.#isFull) throw new GitError(["write"], "No space left on device");
  }

  async cross<T>({ write, isGit = false }: Parameters<Wire["cross"]>[0], serve: () => Promise<T>): Promise<T> {
    await this.#travel();
    await this.#mayDie("kill at any moment");
    if (!this.isCutOff && this.strikes("runner cut off but still working")) {
      this.isCutOff = true;
      this.#giveUp();
      void this.sleep(2 * MINUTE).then(() => this.kill());
    }
    this.#mayRefuse(isGit);
    if (write) await this.#mayDie("kill before a write", write);
    const reply = await serve();
    if (write) this.#world.note(`${this.name}: ${write}`);
    if (write) this.#world.onWrite(write, this);
    if (write) await this.#mayDie("kill after a write", write);
    await this.#travel();
    if (write && this.strikes("reply lost", write)) throw new Refusal(this.#world.dice.pick([0, 502, 504]), "No reply");
    return reply;
  }

  /** Now and then a message is slow, which opens the gaps between a job's reads and its writes. */
  #travel(): Promise<void> {
    const { dice, story } = this.#world;
    const draw = dice.fraction();
    return this.sleep(draw < story.slowness ? (draw / story.slowness) * 8 * SECOND : 10 + draw * 150);
  }

  async #mayDie(fault: Fault, what?: string): Promise<void> {
    if (this.strikes(fault, what)) this.kill();
    if (this.#isDead) await NEVER();
  }

  #mayRefuse(isGit: boolean): void {
    const { dice, weather } = this.#world;
    const now = this.now();
    this.#isExpired ||= this.strikes("token expired");
    if (this.#isExpired) throw new Refusal(401, "Bad credentials");
    if (this.strikes("GitHub outage")) weather.downUntil = now + dice.between(5, 90) * SECOND;
    if (now < weather.downUntil || this.strikes("GitHub 5xx"))
      throw new Refusal(dice.pick([500, 502, 503]), "Server Error");
    if (isGit) return;
    if (this.strikes("rate limit")) weather.limitedUntil = now + dice.between(10, 700) * SECOND;
    if (now < weather.limitedUntil) {
      const reset = String(Math.ceil(weather.limitedUntil / SECOND));
      const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
      throw new Refusal(403, "API rate limit exceeded for installation.", { headers });
    }
    if (this.strikes("secondary rate limit")) {
      const headers: Record<string, string> = dice.chance(0.5) ? { "retry-after": "20" } : {};
      throw new Refusal(dice.pick([403, 429]), "You have exceeded a secondary rate limit.", { headers });
    }
  }
}
