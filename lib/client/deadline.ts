/** Bounds every wait: by time, by the caller's signal, and by the closing of the client. */
import { DecisionscopeError } from "../support/errors.ts";
import { startTimer } from "./http/runtime.ts";

export interface Deadline {
  /** Its reason is the error to throw. */
  signal: AbortSignal;
  remainingMs(): number;
}

export function aborted(signal: AbortSignal): DecisionscopeError {
  return new DecisionscopeError("aborted", "The call was cancelled", {
    hint: "Call again if you still need the result",
    cause: signal.reason,
  });
}

/** Rejects when the signal aborts, even if `work`, such as an injected `fetch`, takes no notice of it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason instanceof DecisionscopeError ? signal.reason : aborted(signal));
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

/** The work of one client that is under way. */
export class Deadlines {
  readonly #running = new Set<AbortController>();
  readonly #where: string;
  #closed?: DecisionscopeError;

  constructor(where: string) {
    this.#where = where;
  }

  async run<T>(
    work: (deadline: Deadline) => Promise<T>,
    { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
  ): Promise<T> {
    if (this.#closed) throw this.#closed;
    if (signal?.aborted) throw aborted(signal);
    const controller = new AbortController();
    const cancel = () => controller.abort(aborted(signal!));
    const stopTimer = startTimer(timeoutMs, () => controller.abort(this.#timedOut(timeoutMs)));
    const end = Date.now() + timeoutMs;
    signal?.addEventListener("abort", cancel);
    this.#running.add(controller);
    try {
      const deadline = { signal: controller.signal, remainingMs: () => end - Date.now() };
      return await untilAborted(work(deadline), controller.signal);
    } finally {
      stopTimer();
      signal?.removeEventListener("abort", cancel);
      this.#running.delete(controller);
    }
  }

  /** Ends what is under way, and refuses all that comes later. */
  close(): void {
    this.#closed = new DecisionscopeError("aborted", "The client is closed", { hint: "Create a new client" });
    for (const controller of this.#running) controller.abort(this.#closed);
  }

  #timedOut(timeoutMs: number): DecisionscopeError {
    const message = `The call to ${this.#where} timed out after ${timeoutMs / 1000} s`;
    return new DecisionscopeError("timeout", message, {
      hint: "Try again, or allow more time with --timeout (timeoutMs in the library)",
      retryable: true,
    });
  }
}
