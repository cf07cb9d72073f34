/** The log's two kinds of line. Format 2 is format 1 with `more` in its checkpoints. */
import * as z from "zod";
import { changeSchema } from "../record/results.ts";
import type { Change } from "../record/types.ts";
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { isFields, parseJsonForPrinting } from "../support/json.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../support/limits.ts";
import { loneCarriageReturns, rejectConflictMarker, unreadableLine } from "../support/line_errors.ts";
import { type Line, LINE_FAULT } from "../support/lines.ts";
import { escapeControls, safeJson } from "../support/text.ts";
import { textSchema, validate } from "../schemas/validation.ts";

export const CHANGE_LINE_START = `{"change":`;

/** A run leaves about one page after its last checkpoint. Far more means that checkpoints were removed. */
export const MAX_LINES_AFTER_CHECKPOINT = 10_000;

// Strict, because skipping JSON of an unknown kind would mean guessing where to start.
const checkpointSchema = z.strictObject({
  cursor: textSchema,
  org_id: textSchema,
  /** The filter that the log is kept with. */
  status: z.array(textSchema).min(1, "is empty").optional(),
  /** Set where the head of the feed had not been reached. */
  more: z.boolean().optional(),
});

export type Checkpoint = z.output<typeof checkpointSchema>;

export function changeLines(changes: Change[]): string {
  const text = escapeControls(
    changes.map((change) => `${CHANGE_LINE_START}${JSON.stringify(change)}}\n`).join(""),
  );
  // Escaping can make a line too long to be read again. A UTF-16 unit takes three bytes at most.
  const isTooLong = (line: string) =>
    line.length * 3 > MAX_MESSAGE_BYTES && new Blob([line]).size > MAX_MESSAGE_BYTES;
  if (!isTooLong(text) || !text.split("\n").some(isTooLong)) return text;
  throw new DecisionscopeError(
    "too_large",
    `A change is longer than a log's limit of ${MAX_MESSAGE_SIZE} a line`,
    {
      hint: "Contact the endpoint's operator",
    },
  );
}

export function checkpointLine({ cursor, org_id, status, more }: Checkpoint): string {
  return `${safeJson({ cursor, org_id, status: sortedFilter(status), more: more || undefined })}\n`;
}

/** Gives a filter one spelling, however it was typed. */
export function sortedFilter(status: readonly string[] | undefined): string[] | undefined {
  return status && [...new Set(status)].sort();
}

/** A line that is blank, or was torn by a killed run, has neither a change nor a checkpoint. */
export function parseLogLine(line: Line): { change?: Change; checkpoint?: Checkpoint } {
  // A line that was torn inside a character is not valid UTF-8.
  if (line.fault && line.fault !== LINE_FAULT.notUtf8) throw unreadableLine(line);
  const text = line.text.trim();
  rejectConflictMarker(text);
  const value = parseJsonForPrinting(text);
  if (value === undefined && /\r\s*\{/.test(text)) throw loneCarriageReturns();
  if (!isFields(value)) return {};
  if ("change" in value) return isChange(value.change) ? { change: value.change } : {};
  const hint = "It is neither a change nor a checkpoint. Check that this is the right file. " +
    "If a later format wrote it, upgrade decisionscope";
  return { checkpoint: validate(checkpointSchema, value, { noun: "key", hint }) };
}

export function notALog(name: string): DecisionscopeError {
  return invalidArgument(
    `${name} is not a log: no checkpoint was found`,
    "Check the path. To start a log, run decisionscope mirror with a new file",
  );
}

function isChange(value: unknown): value is Change {
  return changeSchema.safeParse(value).success;
}
