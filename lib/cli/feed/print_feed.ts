/** What `drain` and `watch` share. They differ only in whether they keep polling. */
import { z } from "zod";
import { Pacer } from "../../client/pacer.ts";
import { LogPosition } from "../../feed/log_position.ts";
import { logFormatter } from "../../feed/log_writer.ts";
import { PageReader, statusFilterSchema } from "../../feed/page_reader.ts";
import { poll } from "../../feed/watch.ts";
import { cursorToSend, sinceSchema } from "../../record/tools.ts";
import { prefetch } from "../../support/prefetch.ts";
import { count } from "../../support/text.ts";
import { booleanFlag, type Context, EXIT } from "../command.ts";
import { feedRows } from "../render/feed_rows.ts";
import { createLayout } from "../render/layout.ts";
import { Progress } from "../render/progress.ts";
import { checkOrganization, logToResume } from "./resume.ts";

export const LOG_DETAILS =
  "On a terminal it prints a row per change. Otherwise it prints a log: a line of JSON " +
  "per change, between checkpoints. By default it starts from now.";

export const pipeFlags = z.object({
  since: sinceSchema,
  status: statusFilterSchema,
  resume: booleanFlag("Read the log so far from stdin, and continue where it ends."),
  json: booleanFlag("Print the log's lines, even on a terminal."),
});

export async function printFeed(
  flags: z.output<typeof pipeFlags> & { interval?: number },
  { io, client }: Context,
): Promise<number> {
  const { status, interval } = flags;
  const log = await logToResume(flags, io);
  const progress = new Progress(io.stderr, io.stderr.isTerminal && !io.stdout.isTerminal && !interval);
  const pacer = new Pacer(client(), progress);
  const { org_id } = await pacer.run((client, options) => client.whoami(options));
  if (log) checkOrganization(log, org_id);

  const since = log?.checkpoint.cursor ?? cursorToSend(flags.since);
  const rows = io.stdout.isTerminal && !flags.json
    ? feedRows(await createLayout(io.stdout), since)
    : undefined;
  const format = logFormatter({ org_id, status, since }, log);
  const position = new LogPosition(since, log);
  const reader = new PageReader(pacer, { since, status });
  let written = 0;
  try {
    for await (const page of prefetch(interval ? poll(reader, interval * 1000) : reader.toHead())) {
      const addition = position.advance(page);
      const { changes, checkpoint } = format(addition);
      if (!await io.stdout.write(rows?.(addition) ?? changes + checkpoint)) break;
      progress.update(count(written += addition.changes.length, "change"));
    }
  } finally {
    await progress.replaceWith();
  }
  return EXIT.ok;
}
