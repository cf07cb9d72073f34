/** Ends each call at its timeout, at the caller's signal, or when the client is closed. */
import { abortError, untilAborted } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { MAX_CONCURRENT_CALLS } from "../support/limits.ts";
import { Semaphore } from "../support/semaphore.ts";

export interface Deadline {
  signal: AbortSignal;
  remainingMs(): number;
}

/** The calls of one client. */
export class Deadlines {
  readonly #running = new Set<AbortController>();
  readonly #slots = new Semaphore(MAX_CONCURRENT_CALLS);
  readonly #closed = new AbortController();
  readonly closed = this.#closed.signal;

  constructor(readonly timeoutMs: number, readonly where: string, readonly hint: string) {}

  /** Waits for a free slot, then runs `work`. The timeout starts after that wait. */
  run<T>(work: (deadline: Deadline) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#track(async (controller) => {
      await this.#slots.acquire(controller.signal);
      return await this.#withTimeout(work, controller).finally(() => this.#slots.release());
    }, signal);
  }

  /** For work that running calls wait for, such as a handshake. It needs no slot, and no caller can cancel it. */
  runShared<T>(work: (deadline: Deadline) => Promise<T>): Promise<T> {
    return this.#track((controller) => this.#withTimeout(work, controller));
  }

  /** Aborts the running calls, and rejects all later ones. */
  close(): void {
    const error = new DecisionscopeError("aborted", "The client is closed", { hint: "Create a new client" });
    for (const controller of [this.#closed, ...this.#running]) controller.abort(error);
  }

  async #track<T>(work: (controller: AbortController) => Promise<T>, signal?: AbortSignal): Promise<T> {
    this.closed.throwIfAborted();
    if (signal?.aborted) throw abortError(signal);
    const controller = new AbortController();
    const cancel = () => controller.abort(signal!.reason);
    signal?.addEventListener("abort", cancel);
    this.#running.add(controller);
    try {
      return await work(controller);
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#running.delete(controller);
    }
  }

  async #withTimeout<T>(work: (deadline: Deadline) => Promise<T>, controller: AbortController): Promise<T> {
    const { signal } = controller;
    const end = Date.now() + this.timeoutMs;
    let timeout: DecisionscopeError | undefined;
    const timer = setTimeout(() => controller.abort(timeout = this.#timeoutError()), this.timeoutMs);
    try {
      return await untilAborted(work({ signal, remainingMs: () => end - Date.now() }), signal);
    } catch (error) {
      throw timeout ?? error;
    } finally {
      clearTimeout(timer);
    }
  }

  #timeoutError(): DecisionscopeError {
    const message = `The call to ${this.where} timed out after ${this.timeoutMs / 1000} s`;
    return new DecisionscopeError("timeout", message, { hint: this.hint, retryable: true });
  }
}
