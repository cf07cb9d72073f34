import { isUnavailable } from "../record/verdict.ts";
import { sleep } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";
import type { Deadline } from "./deadline.ts";

interface RetryPolicy {
  retries: number;
  deadline: Deadline;
  retryRateLimits: boolean;
}

/** A result that says that the record is unavailable is retried too, and returned when no retries are left. */
export async function withRetries<T>(attempt: () => Promise<T>, policy: RetryPolicy): Promise<T> {
  const { retries, deadline, retryRateLimits } = policy;
  for (let retried = 0;; retried++) {
    let waitMs = backoffMs(retried);
    const mayRetry = () => retried < retries && waitMs < deadline.remainingMs();
    try {
      const value = await attempt();
      if (!isUnavailable(value) || !mayRetry()) return value;
    } catch (error) {
      if (!(error instanceof DecisionscopeError) || !error.retryable) throw error;
      waitMs = Math.max(waitMs, error.retryAfterMs ?? 0);
      if (!mayRetry() || (error.code === "rate_limited" && !retryRateLimits)) throw error;
    }
    await sleep(waitMs, deadline.signal);
  }
}

/** 250 to 500 ms, then twice that, and so on. */
export function backoffMs(retried: number): number {
  return 250 * (1 + Math.random()) * 2 ** retried;
}
