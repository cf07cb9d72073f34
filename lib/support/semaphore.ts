import { untilAborted } from "./abort.ts";

/** Limits how many tasks run at once. The others wait in order. */
export class Semaphore {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(limit: number) {
    this.#free = limit;
  }

  /** Call `release` once for each `acquire` that resolved. */
  async acquire(signal?: AbortSignal): Promise<void> {
    if (this.#free > 0) return void this.#free--;
    let admit!: () => void;
    const admitted = new Promise<void>((resolve) => this.#waiting.add(admit = resolve));
    try {
      await untilAborted(admitted, signal);
    } catch (error) {
      // If it was admitted in the same moment, pass its place on.
      if (!this.#waiting.delete(admit)) this.release();
      throw error;
    }
  }

  release(): void {
    const [admit] = this.#waiting;
    if (this.#waiting.delete(admit)) admit();
    else this.#free++;
  }
}
