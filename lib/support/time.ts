import * as z from "zod";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const isoSchema = z.union([z.iso.date(), z.iso.datetime({ local: true })]);
const ZONE = /(?<=:\d\d(?:\.\d+)?) ?(?:Z|([+-](?:[01]\d|2[0-3])):?([0-5]\d)?)$/;

/** A time that a person typed, in milliseconds since 1970. Undefined if it is impossible or ambiguous. */
export function parseTime(typed: string): number | undefined {
  // A capital M could mean months.
  const [, amount, unit] = typed.trim().match(/^(\d{1,6}) ?([mhdwHDW])$/) ?? [];
  if (unit) return Date.now() - Number(amount) * UNIT_MS[unit.toLowerCase()];

  const text = typed.trim().toUpperCase().replace(" ", "T");
  const local = text.replace(ZONE, "");
  if (!isoSchema.safeParse(local).success) return undefined;
  const [, hours, minutes = "00"] = text.match(ZONE) ?? [];
  return parseTimestamp(hours ? `${local}${hours}:${minutes}` : local);
}

/** An ISO time, which is UTC if it has no zone. NaN if it is not a time. */
export function parseTimestamp(text: string): number {
  return Date.parse(/[T ][\d:.]+$/.test(text) ? `${text}Z` : text);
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
