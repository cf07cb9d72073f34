/** What a long command says on stderr while it runs. */
import type { DecisionscopeError } from "../../support/errors.ts";
import { oneLine } from "../../support/text.ts";
import type { Output } from "../context/io.ts";

const REDRAW_MS = 100;
/** A shorter wait for a rate limit is routine. */
const ANNOUNCED_WAIT_MS = 3000;

export class Progress {
  #drawnAt = Date.now();
  #width = 0;

  constructor(readonly stderr: Output, readonly isShown = stderr.isTerminal) {}

  /** Rewrites one line of a terminal. Work that ends at once shows nothing. */
  update(text: string): void {
    if (!this.isShown || Date.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = Date.now();
    // The command's next write reports a failed stream.
    this.stderr.write(`\r${text.padEnd(this.#width)}`).catch(() => {});
    this.#width = text.length;
  }

  /** Erases the progress line, and writes `text` in its place. */
  async replaceWith(text = ""): Promise<void> {
    const erase = this.#width > 0 ? `\r${" ".repeat(this.#width)}\r` : "";
    this.#width = 0;
    if (erase + text) await this.stderr.write(erase + text);
  }

  /** A line that only a terminal gets, so that a scheduled job stays quiet. */
  async tellPerson(text: string): Promise<void> {
    if (this.stderr.isTerminal) await this.replaceWith(`${text}\n`);
  }

  readonly onRetry = async ({ code, message }: DecisionscopeError, waitMs: number): Promise<void> => {
    if (code === "rate_limited" && waitMs < ANNOUNCED_WAIT_MS) return;
    await this.replaceWith(`${oneLine(message)}. Trying again in ${Math.round(waitMs / 100) / 10} s\n`);
  };
}
