/** Asks a person about each change, one at a time. */
import type { Context } from "../context/command.ts";
import type { Io } from "../context/io.ts";
import type { Layout } from "../render/layout.ts";
import type { Finding } from "./findings.ts";
import { findingBlock } from "./gate_text.ts";
import { promptSteps } from "./next_step.ts";

type Choice = "accept" | "skip" | "quit";

const CHOICES: [RegExp, Choice][] = [
  [/^(y|yes|a|accept)$/i, "accept"],
  [/^(n|no|s|skip|)$/i, "skip"],
  [/^(q|quit)$/i, "quit"],
];

export function canReview({ stdin, stderr }: Io): boolean {
  return stdin.isTerminal && stderr.isTerminal;
}

interface Screen {
  io: Io;
  layout: Layout;
  globals: Context["globals"];
}

/** Yields the changes that the person accepts. */
export async function* review(changes: Finding[], screen: Screen): AsyncGenerator<Finding> {
  for (const [index, change] of changes.entries()) {
    const choice = await ask([change], `(${index + 1}/${changes.length}) `, screen);
    if (choice === "quit") return;
    if (choice === "accept") yield change;
  }
}

/** One question about changes that can only be accepted together. */
export async function confirm(changes: Finding[], screen: Screen): Promise<boolean> {
  return await ask(changes, "", screen) === "accept";
}

async function ask(changes: Finding[], position: string, { io, layout, globals }: Screen): Promise<Choice> {
  for (const change of changes) {
    await io.stderr.write(findingBlock({ ...change, next: promptSteps(change.check, globals) }, layout));
  }
  for (;;) {
    const reply = await io.prompt(`${layout.paint(`${position}Accept? [y]es, [N]o, [q]uit:`, "cyan")} `);
    await io.stderr.write("\n");
    if (reply === undefined) return "quit";
    const [, choice] = CHOICES.find(([pattern]) => pattern.test(reply.trim())) ?? [];
    if (choice) return choice;
  }
}
