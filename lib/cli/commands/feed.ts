/** `drain` and `watch`, which differ only in whether they stop at the head. */
import { drain } from "../../feed/drain.ts";
import { LogPosition } from "../../feed/log_position.ts";
import { logLines } from "../../feed/log_writer.ts";
import { watch } from "../../feed/watch.ts";
import { Pacer, type PacingOptions } from "../../client/pacer.ts";
import { cursorToSend } from "../../record/tools.ts";
import { count } from "../../support/text.ts";
import type { ChangeStatus } from "../../record/types.ts";
import { feedRows } from "../render/feed_rows.ts";
import { trimHeapAfter } from "../heap.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { oneAhead } from "../one_ahead.ts";
import { Progress } from "../render/progress.ts";
import { logToResume, requireOrganization } from "../resume.ts";

interface Args {
  since?: string;
  status?: ChangeStatus[];
  resume?: boolean;
  json?: boolean;
  interval?: number;
}

export async function run(invocation: Invocation<Args>): Promise<number> {
  const { name, args, io, client } = invocation;
  const log = await logToResume(invocation);
  const progress = new Progress(io.stderr, name === "drain" && io.stderr.isTerminal && !io.stdout.isTerminal);
  const { onRetry } = progress;
  const { org_id } = await new Pacer(client(), { onRetry }).run((client, options) => client.whoami(options));
  if (log) requireOrganization(log, org_id);

  const since = log?.checkpoint.cursor ?? cursorToSend(args.since);
  const format = io.stdout.isTerminal && !args.json
    ? feedRows(io.stdout, since)
    : logLines({ org_id, status: args.status, since }, log);

  const stop = new AbortController();
  const position = new LogPosition(since, log);
  let written = 0;
  try {
    for await (const page of oneAhead(pagesOf(invocation, { since, signal: stop.signal, onRetry }))) {
      const addition = position.advance(page);
      const text = format(addition);
      if (!await io.stdout.write(text)) break;
      await trimHeapAfter(text.length);
      progress.update(count(written += addition.changes.length, "change"));
    }
  } finally {
    stop.abort();
    await progress.replaceWith();
  }
  return EXIT.ok;
}

function pagesOf(
  { name, args, client }: Invocation<Args>,
  start: { since?: string } & PacingOptions,
) {
  const options = { ...start, status: args.status };
  if (name === "drain") return drain(client(), options);
  return watch(client(), {
    ...options,
    intervalMs: args.interval && Math.round(args.interval * 1000),
  });
}
