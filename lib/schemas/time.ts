import * as z from "zod";

export const DAY_MS = 86_400_000;

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const isoSchema = z.union([z.iso.date(), z.iso.datetime({ local: true })]);
const ZONE = /(?<=:\d\d(?:\.\d+)?) ?(?:Z|[+-](?:[01]\d|2[0-3]):?(?:[0-5]\d)?)$/;
const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,3}(\d*))?)?) ?(?:Z|UTC|([+-]\d\d):?(\d\d)?(?: [A-Z]{3,5})?)?)?$/i;

/** A time that a person typed, in milliseconds since 1970. Undefined if it is impossible or ambiguous. */
export function parseTime(typed: string): number | undefined {
  // A capital M could mean months.
  const [, amount, unit] = typed.trim().match(/^(\d{1,6}) ?([mhdwHDW])$/) ?? [];
  if (unit) return Date.now() - Number(amount) * UNIT_MS[unit.toLowerCase()];

  const text = typed.trim().toUpperCase().replace(" ", "T");
  return isoSchema.safeParse(text.replace(ZONE, "")).success ? parseTimestamp(text) : undefined;
}

/**
 * A time as ISO 8601 or PostgreSQL spells it, which is UTC if it has no zone. Microseconds become a fraction, so
 * that they still order changes. NaN if it is not such a time.
 */
export function parseTimestamp(text: string): number {
  const [, day, time = "00:00", fraction = "", hours = "+00", minutes = "00"] = text.match(TIMESTAMP) ?? [];
  return day ? Date.parse(`${day}T${time}${hours}:${minutes}`) + Number(`0.${fraction.slice(0, 3)}`) : NaN;
}

export const timeSchema = z.string()
  .refine(
    (text) => parseTime(text) !== undefined,
    "must be a time such as 90m, 24h, 7d, 2w, 2026-03-04 or 2026-03-04T09:30Z",
  )
  .transform((text) => parseTime(text)!);

/** Whether the text was probably meant as a time, even if it is not a valid one. */
export function looksLikeTime(text: string): boolean {
  return parseTime(text) !== undefined ||
    /^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(T[\d:.]+Z?| [\d:]+)?|today|yesterday|last \w+|\d+ ?(hours?|days?|weeks?|months?)( ago)?)$/i
      .test(text.trim());
}
