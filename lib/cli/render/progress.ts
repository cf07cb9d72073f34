import { count } from "../../support/text.ts";
import type { Output } from "../io.ts";

const REDRAW_MS = 100;

/** A drain's count and rate, on one line of a terminal. A drain of a single page shows none. */
export class Progress {
  readonly #terminal: Output;
  readonly #began = performance.now();
  #drawnAt?: number;
  #pages = 0;
  #changes = 0;

  constructor(terminal: Output) {
    this.#terminal = terminal;
  }

  async addPage(changes: number): Promise<void> {
    this.#changes += changes;
    const isDue = performance.now() - (this.#drawnAt ?? -Infinity) >= REDRAW_MS;
    if (++this.#pages > 1 && isDue) await this.#draw("");
  }

  async finish(): Promise<void> {
    if (this.#drawnAt !== undefined) await this.#draw("\n");
  }

  #draw(end: string): Promise<boolean> {
    this.#drawnAt = performance.now();
    const rate = Math.round(this.#changes / ((this.#drawnAt - this.#began) / 1000));
    return this.#terminal.write(
      `\r${`${count(this.#changes, "change")}, ${count(rate, "change")}/s`.padEnd(44)}${end}`,
    );
  }
}
