/** The log's two kinds of line, format 1. */
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { type Fields, fieldsOf, textOf } from "../support/json.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../support/limits.ts";
import { escapeControls, quote, safeJson } from "../support/text.ts";
import type { Change } from "../record/types.ts";

export const CHANGE_LINE_START = `{"change":`;

export interface Checkpoint {
  cursor: string;
  org_id: string;
  /** The filter that the log is kept with, sorted. */
  status?: string[];
}

export function changeLines(changes: Change[]): string {
  let lines = "";
  for (const change of changes) lines += `${CHANGE_LINE_START}${JSON.stringify(change)}}\n`;
  const escaped = escapeControls(lines);
  // Escaping can make a line longer than its reply, and the log could then not be read again.
  if (
    mayBeTooLong(escaped) && escaped.split("\n").some((line) => new Blob([line]).size > MAX_MESSAGE_BYTES)
  ) {
    throw new DecisionscopeError(
      "too_large",
      `A change is longer than a log's limit of ${MAX_MESSAGE_SIZE} a line`,
      {
        hint: "Tell whoever runs the endpoint",
      },
    );
  }
  return escaped;
}

/** A UTF-16 unit takes three bytes at most. */
function mayBeTooLong(text: string): boolean {
  return text.length * 3 > MAX_MESSAGE_BYTES;
}

export function checkpointLine({ cursor, org_id, status }: Checkpoint): string {
  return `${safeJson({ cursor, org_id, status })}\n`;
}

/** One filter has one spelling, however it was typed. */
export function sortedFilter(status: readonly string[] | undefined): string[] | undefined {
  return status && [...new Set(status)].sort();
}

/** What tells one change from every other. */
export function keyOf(change: unknown): string {
  const { decision_id, changed_at } = fieldsOf(change);
  return JSON.stringify([decision_id, changed_at]);
}

/** A whole line of JSON that is no change. To pass over one of another kind would be to guess where to start. */
export function checkpointFrom(line: Fields): Checkpoint {
  const { cursor, org_id, status, ...others } = line;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw invalidArgument(
      `This is neither a change nor a checkpoint: it has the unknown key ${quote(unknown)}`,
      "Pass the output of drain or watch. If a later format wrote it, upgrade decisionscope",
    );
  }
  const isFilter = status === undefined ||
    (Array.isArray(status) && status.length > 0 && status.every(textOf));
  if (textOf(cursor) && textOf(org_id) && isFilter) {
    return { cursor: cursor as string, org_id: org_id as string, status: sortedFilter(status as string[]) };
  }
  throw invalidArgument(
    "A checkpoint needs text at cursor and org_id, and a list at any status",
    "Remove the line, so that the checkpoint before it counts",
  );
}
