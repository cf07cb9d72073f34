/** Keeps the calls of one long operation within the endpoint's rate limit. */
import { sleep } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { functionSchema } from "../schemas/validation.ts";
import { type CallOptions, callOptionsSchema, type Client, type RequestOptions } from "./client.ts";
import { backoffMs } from "./retry.ts";

const GIVE_UP_AFTER_MS = 120_000;
/** The back-off stops growing at 4 to 8 s, so that a job that shares the limit keeps getting chances. */
const MAX_BACKOFF_STEP = 4;
/** The time between two calls: after the first 429, the least after a later one, and the most. */
const GAP_MS = { first: 10, step: 125, max: 2000 };
const GAP_HALF_LIFE_MS = 30_000;

/** Options of the functions that make many calls. */
export interface PacingOptions extends CallOptions {
  /** Called before each wait for a rate limit, and by `watch` after a failure or at a change from the future. */
  onRetry?: (error: DecisionscopeError, waitMs: number) => void | Promise<unknown>;
}

export const pacingOptionsSchema = callOptionsSchema.extend({
  onRetry: functionSchema<PacingOptions["onRetry"]>().optional(),
});

export class Pacer {
  /** Aborts with the caller's signal, or when the client is closed. */
  readonly signal: AbortSignal;
  readonly onRetry: PacingOptions["onRetry"];
  #queue = Promise.resolve();
  #gapMs = 0;
  #lastCallAt = 0;
  #resumeAt = 0;
  #pauses = 0;
  #successesSincePause = 0;
  /** Set from a 429 until the next success. */
  #limited?: { since: number; pauses: number };

  constructor(readonly client: Client, { signal, onRetry }: PacingOptions) {
    this.signal = AbortSignal.any([client.closed, signal].filter((signal) => signal !== undefined));
    this.onRetry = onRetry;
  }

  get hasPaused(): boolean {
    return this.#pauses > 0;
  }

  /** Makes the call when its turn comes, and again after each 429. */
  async run<T>(
    call: (client: Client, options: RequestOptions) => Promise<T>,
    maxRetries = Infinity,
  ): Promise<T> {
    for (let retried = 0;; retried++) {
      await (this.#queue = this.#queue.then(() => this.#waitForTurn()));
      const pausesBefore = this.#pauses;
      try {
        // Each call gets its own signal, because Node warns of more than ten listeners on one.
        const value = await call(this.client, {
          signal: AbortSignal.any([this.signal]),
          retryRateLimits: false,
        });
        this.#successesSincePause++;
        this.#limited = undefined;
        return value;
      } catch (error) {
        if (!(error instanceof DecisionscopeError) || error.code !== "rate_limited") throw error;
        await this.#pause(error, { isNew: pausesBefore === this.#pauses });
        if (retried >= maxRetries) throw error;
      }
    }
  }

  async #waitForTurn(): Promise<void> {
    // A pause can begin during the wait, so look again after it.
    for (;;) {
      const waitMs = Math.max(this.#resumeAt, this.#lastCallAt + this.#currentGapMs()) - Date.now();
      if (waitMs < 1) break;
      await sleep(waitMs, this.signal);
    }
    this.#lastCallAt = Date.now();
  }

  /** Calls that were already in flight when a pause began can lengthen it, but do not start another. */
  async #pause(error: DecisionscopeError, { isNew }: { isNew: boolean }): Promise<void> {
    const now = Date.now();
    const askedMs = error.retryAfterMs ?? 0;
    const limited = this.#limited ??= { since: now, pauses: 0 };
    if (this.client.retries === 0 || Math.max(askedMs, now - limited.since) > GIVE_UP_AFTER_MS) throw error;

    const waitMs = Math.max(askedMs, isNew ? backoffMs(Math.min(limited.pauses++, MAX_BACKOFF_STEP)) : 0);
    if (isNew) this.#slowDown(now + waitMs);
    const isMuchLonger = now + waitMs > this.#resumeAt + 1000;
    this.#resumeAt = Math.max(this.#resumeAt, now + waitMs);
    if (isNew || isMuchLonger) await this.onRetry?.(error, waitMs);
  }

  /** Spreads the calls out to the rate that got through between the last pause and the end of this one. */
  #slowDown(resumeAt: number): void {
    if (this.#pauses++ === 0) this.#gapMs = GAP_MS.first;
    else if (this.#successesSincePause > 0) {
      const measuredMs = (resumeAt - this.#resumeAt) / this.#successesSincePause;
      this.#gapMs = Math.min(measuredMs, Math.max(2 * this.#currentGapMs(), GAP_MS.step), GAP_MS.max);
    }
    this.#successesSincePause = 0;
  }

  /** The gap shrinks while no 429 comes, since other jobs may have stopped using the limit. */
  #currentGapMs(): number {
    return this.#gapMs * 0.5 ** (Math.max(0, Date.now() - this.#resumeAt) / GAP_HALF_LIFE_MS);
  }
}
