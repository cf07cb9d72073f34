/** Waits that an `AbortSignal` can end. */
import { DecisionscopeError } from "./errors.ts";

/** The error to throw for a signal that has been aborted. */
export function abortError({ reason }: AbortSignal): DecisionscopeError {
  if (reason instanceof DecisionscopeError && reason.code === "aborted") return reason;
  return new DecisionscopeError("aborted", "The call was cancelled", {
    hint: "Call again if you still need the result",
    cause: reason,
  });
}

/** Rejects when the signal aborts, even if `work`, such as an injected `fetch`, ignores the signal. */
export function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stop = () => reject(abortError(signal));
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const elapsed = new Promise<void>((resolve) => timer = setTimeout(resolve, ms));
  return untilAborted(elapsed, signal).finally(() => clearTimeout(timer));
}

/** The result of `work`, or undefined if that takes longer than `ms`. The work itself goes on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
