/** Which changes to keep. */
import * as z from "zod";
import { detailsOf } from "../record/details.ts";
import { canonicalStatus, effectiveStatus, isFinished, STATUSES } from "../record/statuses.ts";
import type { Change, ChangeStatus } from "../record/types.ts";
import { invalidReply } from "../support/errors.ts";
import { foldText, quote } from "../support/text.ts";
import { DAY_MS, parseTimestamp, timeSchema } from "../schemas/time.ts";
import { textSchema } from "../schemas/validation.ts";

export const afterSchema = timeSchema.optional().meta({
  placeholder: "TIME",
  description: "Only include changes at or after this time: 90m, 24h, 7d or 2w ago, or an ISO date or date " +
    "and time (UTC if it has no zone).",
});

/** The library also takes a `Date`. */
export const afterOption = z.preprocess(
  (time) => time instanceof Date ? time.toJSON() ?? "" : time,
  afterSchema,
)
  .optional();

export const statusFilterSchema = z.array(z.enum(STATUSES)).min(1, "is empty").optional().meta({
  placeholder: "LIST",
  description: "Only include these statuses.",
});

export const filtersSchema = z.object({
  after: afterSchema,
  status: statusFilterSchema,
  owner: z.array(textSchema).min(1, "is empty").optional().meta({
    placeholder: "NAME",
    description: "Only include owners whose name contains one of these.",
  }),
  search: textSchema.optional().meta({
    placeholder: "WORDS",
    description:
      "Only include decisions with all these words in their answer, conditions, rationale or source.",
  }),
  overdue: z.boolean().default(false).describe(
    "Only include decisions that are past their due date, and neither fulfilled nor reversed. " +
      "A day ends in local time.",
  ),
  history: z.boolean().default(false),
});

export type ChangeFilters = z.output<typeof filtersSchema>;

export function matcherFor(
  { after, status, owner, search = "", overdue }: Partial<ChangeFilters>,
): (change: Change) => boolean {
  const names = owner?.map((name) => foldText(name.trim()));
  const words = foldText(search).match(/\S+/g);
  const now = Date.now();
  return (change) =>
    (after === undefined || isAtOrAfter(after, change)) &&
    (!status || hasStatus(change, status)) &&
    (!overdue || isOverdue(change, now)) &&
    (!names || hasOwner(change, names)) &&
    (!words || hasWords(change, words));
}

/** A change whose time cannot be read counts as recent, so that it is not silently skipped. */
export function isAtOrAfter(time: number, { changed_at }: Change): boolean {
  return !(parseTimestamp(changed_at) < time);
}

/** A change with no status is an error, since leaving it out could hide a reversal. */
function hasStatus(change: Change, statuses: readonly ChangeStatus[]): boolean {
  const status = canonicalStatus(change) ?? change.status;
  if (typeof status === "string") return statuses.some((asked) => asked === status);
  throw invalidReply(
    `The change of ${quote(change.decision_id)} has no text in its field status to filter by`,
  );
}

function isOverdue(change: Change, now: number): boolean {
  const { due_at = "" } = detailsOf(change);
  return deadlineOf(due_at) <= now && !isFinished(effectiveStatus(change));
}

/** A bare date, or midnight UTC, means that whole day in local time. */
function deadlineOf(dueAt: string): number {
  const time = parseTimestamp(dueAt);
  if (time % DAY_MS !== 0) return time;
  const day = new Date(time);
  return new Date(day.getUTCFullYear(), day.getUTCMonth(), day.getUTCDate() + 1).getTime();
}

function hasOwner(change: Change, names: string[]): boolean {
  const owner = foldText(detailsOf(change).owner.name ?? "");
  return names.some((name) => owner.includes(name));
}

function hasWords(change: Change, words: string[]): boolean {
  const { answer, conditions, rationale, source: { system, ref, url } } = detailsOf(change);
  const text = foldText([answer, conditions, rationale, system, ref, url].join("\n"));
  return words.every((word) => text.includes(word));
}
