import * as z from "zod";
import type { Client } from "../../client/client.ts";
import { type ChangeFilters, filtersSchema } from "../../feed/filters.ts";
import { listFromRecord } from "../../feed/list.ts";
import { UserFile } from "../../files/user_file.ts";
import { listFromLog, type Listing } from "../../log/query.ts";
import type { Change } from "../../record/types.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { count, quote, safeJson } from "../../support/text.ts";
import { DAY_MS } from "../../schemas/time.ts";
import { booleanFlag, chosenFormat, defineCommand, pathFlag } from "../context/command.ts";
import { FLAG_HINTS } from "../context/connection.ts";
import type { Output } from "../context/io.ts";
import { describePeriod, logAge } from "../feed/list_groups.ts";
import { textList } from "../feed/list_text.ts";
import { createLayout, writeMessage } from "../render/layout.ts";
import { Progress } from "../render/progress.ts";

const ROWS_PER_WRITE = 1000;
const OLD_LOG_MS = 7 * DAY_MS;
const NO_HISTORY =
  "The record gave each decision once. Only a mirror has earlier states: see decisionscope mirror --help";

const formatSchema = z.enum(["text", "json", "csv", "markdown"]);

/** In parts, because a long list would not fit in one string. */
type Render = (
  listing: Listing,
  filters: ChangeFilters,
  output: Output,
) => Iterable<string> | Promise<Iterable<string>>;

const FORMATS: Record<z.output<typeof formatSchema>, Render> = {
  text: async (listing, filters, output) => textList(listing, filters, await createLayout(output)),
  json: ({ changes }) => inParts(changes, (part) => part.map((change) => `${safeJson(change)}\n`).join("")),
  csv: async ({ changes }) => inParts(changes, (await import("../feed/list_csv.ts")).csvRows),
  markdown: async (listing, filters) =>
    (await import("../feed/list_markdown.ts")).markdownList(listing, filters),
};

export default defineCommand({
  summary: "List decisions as they stand now, last changed first",
  details: "It reads the record, or with --log a log that mirror keeps. Filters apply to each decision's " +
    "latest change, so one that is no longer blocked does not match --status blocked. Matching ignores case, " +
    "accents and the style of quotes and dashes. Times are UTC.",
  examples: [
    "--after 7d --owner Priya --owner Amara",
    "--overdue --format csv",
    `--log changes.ndjson --search "dark mode" --history`,
  ],
  flags: filtersSchema.extend({
    history: booleanFlag(
      "Show every matching change, not only how each decision stands now. Earlier states need --log.",
    ),
    log: pathFlag("Read this log instead of the record. It needs no token and no network.").optional(),
    format: formatSchema.optional().describe("The output format."),
    json: booleanFlag("Short for --format json: a line per change, as the record gave it."),
  }),

  async run({ log, format, json, ...filters }, { io, client }) {
    const chosen = chosenFormat({ format, json });
    const file = log === undefined ? undefined : new UserFile(log, "read", io);
    // Everything is read before anything is printed, so a failure prints no partial list.
    const listing = file
      ? await listFromLog(file.lines(), { name: file.label, filters })
      : await readRecord(client(), filters, new Progress(io.stderr));

    for (const text of await FORMATS[chosen](listing, filters, io.stdout)) {
      if (!await io.stdout.write(text)) return EXIT.ok;
    }
    const notes = [...listing.notes];
    if (listing.changes.length === 0) notes.push(noMatch(filters, listing));
    // The other formats give a log's age in their summary.
    if (chosen === "json" || chosen === "csv") notes.push(...ageNote(listing));
    await writeMessage(io.stderr, notes.map((note) => `${note}\n`).join(""));
    return EXIT.ok;
  },
});

async function readRecord(client: Client, filters: ChangeFilters, progress: Progress): Promise<Listing> {
  const { changes, hasHistory } = await listFromRecord(client, {
    ...filters,
    onProgress: (changes) => progress.update(`Read ${count(changes, "change")}`),
    onRetry: progress.onRetry,
  }, FLAG_HINTS).finally(() => progress.replaceWith());
  return { source: "record", changes, notes: filters.history && !hasHistory ? [NO_HISTORY] : [] };
}

/** A recent log with matches gets no note, so that a scheduled export stays quiet. */
function ageNote({ changes, newest }: Listing): string[] {
  if (newest === undefined) return [];
  return changes.length === 0 || newest < Date.now() - OLD_LOG_MS ? [`${logAge(newest)} UTC`] : [];
}

function noMatch(filters: ChangeFilters, listing: Listing): string {
  const { after, status, owner = [], search, overdue, history } = filters;
  // A log's period is given beside its age, which may be the reason.
  const period = listing.newest === undefined && describePeriod(listing, after);
  return [
    `No ${history ? "change" : "decision"} matches`,
    after !== undefined && `--after ${new Date(after).toISOString()}`,
    status && `--status ${status.join(",")}`,
    ...owner.map((name) => `--owner ${quote(name)}`),
    search && `--search ${quote(search)}`,
    overdue && "--overdue",
    owner.some((name) => name.includes(",")) && "(a comma is part of a name: repeat --owner for several)",
  ].filter(Boolean).join(" ") + (period ? `. ${period} UTC` : "");
}

function* inParts(
  changes: Change[],
  format: (part: Change[], isFirst: boolean) => string,
): Generator<string> {
  for (let start = 0; start === 0 || start < changes.length; start += ROWS_PER_WRITE) {
    yield format(changes.slice(start, start + ROWS_PER_WRITE), start === 0);
  }
}
