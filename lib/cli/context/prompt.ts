/** Asks at a terminal. What was typed before the question appeared, even half a line, is not its answer. */
import { within } from "../../support/abort.ts";
import type { Reader } from "../../support/bytes.ts";

const QUIET_MS = 50;

export interface Terminal extends Reader {
  setRaw(isRaw: boolean): void;
  write(text: string): Promise<unknown>;
}

/** Resolves to the line that is typed, or to undefined at the end of input. */
export async function prompt(question: string, terminal: Terminal): Promise<string | undefined> {
  const buffer = new Uint8Array(4096);
  // A read cannot be cancelled, so the one that finds the terminal quiet also gets the answer.
  let reading: Promise<number | null>;
  // Only in raw mode does a terminal hand over a line that has not been ended.
  terminal.setRaw(true);
  try {
    while (await within(QUIET_MS, reading = terminal.read(buffer)));
  } finally {
    terminal.setRaw(false);
  }
  await terminal.write(question);

  for (let typed = "", length; (length = await reading) !== null; reading = terminal.read(buffer)) {
    typed += new TextDecoder().decode(buffer.subarray(0, length));
    if (/[\r\n]/.test(typed)) return typed.split(/[\r\n]/)[0];
  }
}
