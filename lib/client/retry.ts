import { DecisionscopeError } from "../support/errors.ts";
import { type Deadline, sleep } from "./deadline.ts";

export interface RetryPolicy<T> {
  retries: number;
  deadline: Deadline;
  /** Marks a value as worth asking again for. It is still returned once the retries are spent. */
  isTransient?: (value: T) => boolean;
}

export async function withRetries<T>(attempt: () => Promise<T>, policy: RetryPolicy<T>): Promise<T> {
  const { retries, deadline, isTransient } = policy;
  for (let retried = 0;; retried++) {
    let waitMs = backoffMs(retried);
    const mayRetry = () => retried < retries && waitMs < deadline.remainingMs();
    try {
      const value = await attempt();
      if (!isTransient?.(value) || !mayRetry()) return value;
    } catch (error) {
      if (!(error instanceof DecisionscopeError) || !error.retryable) throw error;
      waitMs = Math.max(waitMs, error.retryAfterMs ?? 0);
      if (!mayRetry()) throw error;
    }
    await sleep(waitMs, deadline.signal);
  }
}

/** 250 to 500 ms, then twice that, and so on. */
export function backoffMs(retried: number): number {
  return 250 * (1 + Math.random()) * 2 ** retried;
}

/** The wait that `Retry-After` asks for, as seconds or as a date. A garbled value asks for none. */
export function retryAfterMs(headers: Headers): number | undefined {
  const asked = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(asked)) return Number(asked) * 1000;
  // A date is on the endpoint's clock, which may not agree with ours.
  const waitMs = httpDate(asked) - (httpDate(headers.get("date") ?? "") || Date.now());
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

/** `Date.parse` finds a date in nearly any text, and takes HTTP's oldest form for local time. */
function httpDate(text: string): number {
  return /^[A-Z][a-z]+,? .*\d\d:\d\d:\d\d/.test(text) ? Date.parse(text.replace(/( GMT)?$/, " GMT")) : NaN;
}
