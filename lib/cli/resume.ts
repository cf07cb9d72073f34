/** Whether a run may go on from the log on stdin. Each refusal here stands for a gap or a repeat in that log. */
import { sortedFilter } from "../feed/log_format.ts";
import type { LogEnd } from "../feed/log_reader.ts";
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { oneLine, quote } from "../support/text.ts";
import type { Invocation } from "./invocation.ts";
import { readLog } from "./stored_input.ts";

export async function logToResume(
  { name, args, io }: Invocation<{ resume?: boolean; since?: string; status?: string[] }>,
): Promise<LogEnd & { isEnded: boolean } | undefined> {
  if (!args.resume) {
    const log = await io.stdout.existingFile?.();
    if (!log || (args.since !== undefined && !log.isStdin)) return undefined;
    throw invalidArgument(
      "This would add to a log without going on from its end, which would leave a gap",
      "Add --resume, with the log on stdin. To start from now all the same, pass --since now",
    );
  }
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

export function requireOrganization({ checkpoint }: LogEnd, orgId: string): void {
  if (checkpoint.org_id === orgId) return;
  const [logs, tokens] = [checkpoint.org_id, orgId].map(quote);
  throw new DecisionscopeError(
    "wrong_organization",
    `The log is of the organization ${logs}, and the token of ${tokens}`,
    {
      hint: "Use that organization's token, or start a new log",
    },
  );
}
