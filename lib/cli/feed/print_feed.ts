/** What `drain` and `watch` share. They differ only in whether they keep polling. */
import type * as z from "zod";
import { feedFlags, logUpdates } from "../../log/follow.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { booleanFlag, type Context } from "../context/command.ts";
import { createLayout } from "../render/layout.ts";
import { Progress } from "../render/progress.ts";
import { feedRows } from "./feed_rows.ts";
import { logToResume } from "./resume.ts";

export const LOG_DETAILS =
  "On a terminal it prints a row per change. Otherwise it prints a log: a line of JSON " +
  "per change, between checkpoints. By default it starts from now. To keep a log in a file, use mirror.";

export const pipeFlags = feedFlags.extend({
  resume: booleanFlag("Read the log so far from stdin, and continue where it ends."),
  json: booleanFlag("Print the log's lines, even on a terminal."),
});

export async function printFeed(
  flags: z.output<typeof pipeFlags> & { interval?: number },
  { io, client }: Context,
): Promise<number> {
  const log = await logToResume(flags, io);
  const progress = new Progress(io.stderr, io.stderr.isTerminal && !io.stdout.isTerminal && !flags.interval);
  const rows = io.stdout.isTerminal && !flags.json ? feedRows(await createLayout(io.stdout)) : undefined;
  try {
    for await (const { text, ...page } of logUpdates(flags, { log, client, progress })) {
      if (!await io.stdout.write(rows?.(page) ?? text.changes + text.checkpoint)) break;
    }
  } finally {
    await progress.replaceWith();
  }
  return EXIT.ok;
}
