/** `drain` and `watch`, which differ only in whether they stop at the head. */
import { drain } from "../../feed/drain.ts";
import { changeLines, type Checkpoint, checkpointLine, sortedFilter } from "../../feed/log_format.ts";
import { type Addition, LogPosition } from "../../feed/log_position.ts";
import { watch } from "../../feed/watch.ts";
import { DecisionscopeError, invalidArgument } from "../../record/error.ts";
import { oneLine, quote } from "../../record/text.ts";
import type { ChangeStatus } from "../../record/types.ts";
import { feedRows } from "../feed_rows.ts";
import { trimHeapAfter } from "../heap.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { oneAhead } from "../one_ahead.ts";
import { Progress } from "../progress.ts";
import { readLog } from "../stored_input.ts";

interface Args {
  since?: string;
  status?: ChangeStatus[];
  resume?: boolean;
  json?: boolean;
  interval?: number;
}

export async function run(invocation: Invocation<Args>): Promise<number> {
  const { name, args, io, client } = invocation;
  if (!args.resume && await io.stdin.isAppendedTo?.()) {
    // Its checkpoint would hide a gap in the log, or its changes repeat those there.
    throw invalidArgument(
      "This adds to the log on stdin, but without --resume",
      "Add --resume, and leave out any --since",
    );
  }
  const log = args.resume ? await logToResume(invocation) : undefined;
  const { org_id } = await client().whoami();
  if (log && log.checkpoint.org_id !== org_id) throw wrongOrganization(log.checkpoint, org_id);

  const since = log?.checkpoint.cursor ?? args.since;
  const checkpoint = (cursor?: string) =>
    cursor === undefined ? "" : checkpointLine({ cursor, org_id, status: sortedFilter(args.status) });
  let opening = log ? (log.isEnded ? "" : "\n") : checkpoint(since);
  const asLog = ({ changes, cursor }: Addition) => {
    const text = opening + changeLines(changes) + checkpoint(cursor);
    opening = "";
    return text;
  };
  const format = io.stdout.isTerminal && !args.json ? feedRows(io.stdout, since) : asLog;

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

async function logToResume({ name, args, io }: Invocation<Args>) {
  if (args.since !== undefined) {
    throw invalidArgument(
      "--since and --resume both say where to start",
      "Leave out --since: the log knows where it ends",
    );
  }
  const log = await readLog(io, `decisionscope ${name} --resume < changes.ndjson >> changes.ndjson`);
  const [kept, asked] = [log.checkpoint.status, sortedFilter(args.status)]
    .map((filter) => filter ? `--status ${oneLine(filter.join(","))}` : "no --status");
  if (kept === asked) return log;
  throw invalidArgument(
    `The log was kept with ${kept}, and this run has ${asked}`,
    `Resume with ${kept}, or start a new log`,
  );
}

function wrongOrganization(checkpoint: Checkpoint, orgId: string): DecisionscopeError {
  const message = `The log is of the organization ${quote(checkpoint.org_id)}, and the token of ${
    quote(orgId)
  }`;
  return new DecisionscopeError("wrong_organization", message, {
    hint: "Use that organization's token, or start a new log",
  });
}
