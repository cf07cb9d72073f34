/** Asks a person about each changed pin, one at a time. */
import { type Line, readLines } from "../../support/lines.ts";
import type { Io } from "../io.ts";
import { pinBlock } from "../render/gate_text.ts";
import type { Layout } from "../render/layout.ts";
import type { CheckedPin } from "./check_pins.ts";

type Choice = "accept" | "skip" | "quit";

const CHOICES: [RegExp, Choice][] = [[/^(y|yes|a|accept)$/i, "accept"], [/^(n|no|s|skip|)$/i, "skip"], [
  /^(q|quit)$/i,
  "quit",
]];

/** Yields the pins that the person accepts. */
export async function* review(
  changed: CheckedPin[],
  { io, layout }: { io: Io; layout: Layout },
): AsyncGenerator<CheckedPin> {
  const replies = eachLine(readLines(io.stdin));

  async function ask(position: string): Promise<Choice> {
    for (;;) {
      await io.stderr.write(`${layout.paint(`${position} Accept? [y]es, [N]o, [q]uit:`, "cyan")} `);
      const { done, value } = await replies.next();
      await io.stderr.write("\n");
      if (done) return "quit";
      const [, choice] = CHOICES.find(([pattern]) => !value.fault && pattern.test(value.text.trim())) ?? [];
      if (choice) return choice;
    }
  }

  for (const [index, pin] of changed.entries()) {
    const advice = 'If you accept, verify passes with this answer, even if the answer is "no".';
    await io.stderr.write(pinBlock({ ...pin, next: { advice } }, layout));
    const choice = await ask(`(${index + 1}/${changed.length})`);
    if (choice === "quit") return;
    if (choice === "accept") yield pin;
  }
}

async function* eachLine(batches: AsyncIterable<Line[]>): AsyncGenerator<Line> {
  for await (const lines of batches) yield* lines;
}
