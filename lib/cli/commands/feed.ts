/** `drain` and `watch`, which differ only in whether they stop at the head. */
import { drain } from "../../feed/drain.ts";
import { LogPosition } from "../../feed/log_position.ts";
import { logLines } from "../../feed/log_writer.ts";
import { watch } from "../../feed/watch.ts";
import { oneLine } from "../../support/text.ts";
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
  const { org_id } = await client().whoami();
  if (log) requireOrganization(log, org_id);

  const since = log?.checkpoint.cursor ?? args.since;
  const format = io.stdout.isTerminal && !args.json
    ? feedRows(io.stdout, since)
    : logLines({ org_id, status: args.status, since }, log);

  const stop = new AbortController();
  const position = new LogPosition(since, log);
  const progress = name === "drain" && io.stderr.isTerminal && !io.stdout.isTerminal
    ? new Progress(io.stderr)
    : undefined;
  try {
    for await (const page of oneAhead(pagesOf(invocation, { since, signal: stop.signal }))) {
      const addition = position.advance(page);
      const text = format(addition);
      if (!await io.stdout.write(text)) break;
      await trimHeapAfter(text.length);
      await progress?.addPage(addition.changes.length);
    }
  } finally {
    stop.abort();
    await progress?.finish();
  }
  return EXIT.ok;
}

function pagesOf(
  { name, args, io, client }: Invocation<Args>,
  start: { since?: string; signal: AbortSignal },
) {
  const options = { ...start, status: args.status };
  if (name === "drain") return drain(client(), options);
  return watch(client(), {
    ...options,
    intervalMs: args.interval && Math.round(args.interval * 1000),
    onRetry: ({ message }, waitMs) =>
      io.stderr.write(`${oneLine(message)}. Trying again in ${Math.round(waitMs / 100) / 10} s\n`),
  });
}
