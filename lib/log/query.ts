/** Runs `list`'s query on a log. */
import { BEGINNING } from "../record/tools.ts";
import type { Change } from "../record/types.ts";
import { invalidArgument } from "../support/errors.ts";
import { atPlace } from "../support/line_errors.ts";
import type { Line } from "../support/lines.ts";
import { count, oneLine } from "../support/text.ts";
import { type Checkpoint, MAX_LINES_AFTER_CHECKPOINT, notALog, parseLogLine } from "./format.ts";
import { type Filters, Selection } from "../feed/selection.ts";

/** `notes` say why the list may be incomplete. */
export async function listFromLog(
  batches: AsyncIterable<Line[]>,
  { name, filters }: { name: string; filters: Filters },
): Promise<{ changes: Change[]; notes: string[] }> {
  const selection = new Selection(filters);
  let first: Checkpoint | undefined;
  let skippedLines = 0;

  function add(line: Line): void {
    const { change, checkpoint } = parseLogLine(line);
    if (change) return selection.add(change);
    if (checkpoint) checkCheckpoint(checkpoint, { first: first ??= checkpoint, filters });
    else if (line.fault || line.text.trim()) skippedLines++;
  }

  for await (const lines of batches) {
    for (const line of lines) atPlace(() => `${name}:${line.number}`, () => add(line));
    if (!first && skippedLines > MAX_LINES_AFTER_CHECKPOINT) break;
  }
  if (!first) throw notALog(name);
  const notes = [
    first.cursor !== BEGINNING &&
    `${name} does not start at the beginning of the feed, so older decisions are missing`,
    first.status && `${name} has only changes with these statuses: ${oneLine(first.status.join(", "))}`,
    skippedLines > 0 && `Skipped ${count(skippedLines, "line")} of ${name}: not JSON, or not a change`,
  ];
  return { changes: selection.newestFirst(), notes: notes.filter((note) => typeof note === "string") };
}

function checkCheckpoint(
  { org_id, status }: Checkpoint,
  { first, filters }: { first: Checkpoint; filters: Filters },
): void {
  if (org_id !== first.org_id) {
    throw invalidArgument(
      "The log mixes the changes of two organizations",
      "Keep one log for each organization",
    );
  }
  if (!status) return;
  const created = `The log was created with --status ${oneLine(status.join(","))}`;
  if (!filters.history) {
    throw invalidArgument(
      `${created}, so it cannot tell how decisions stand now`,
      "Add --history to list its changes, or use a log that has every status",
    );
  }
  const missing = filters.status?.find((asked) => !status.includes(asked));
  if (missing) {
    throw invalidArgument(`${created}, so it has no ${missing} changes`, "Use a log that has that status");
  }
}
