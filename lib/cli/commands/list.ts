import * as z from "zod";
import { listFromRecord } from "../../feed/list.ts";
import { listFromLog } from "../../log/query.ts";
import { filtersSchema } from "../../feed/selection.ts";
import type { Change } from "../../record/types.ts";
import { count, safeJson } from "../../support/text.ts";
import { booleanFlag, chosenFormat, defineCommand, EXIT, pathFlag } from "../command.ts";
import { UserFile } from "../files/user_file.ts";
import type { Output } from "../io.ts";
import { createLayout } from "../render/layout.ts";
import { listByDay, timelines } from "../render/list_text.ts";
import { Progress } from "../render/progress.ts";

const ROWS_PER_WRITE = 1000;
const formatSchema = z.enum(["text", "json", "csv", "markdown"]);

export default defineCommand({
  summary: "List decisions as they stand now, last changed first",
  details:
    "It reads the whole feed, or with --log a log that mirror keeps. Filters apply to each decision's " +
    "latest change, so one that is no longer blocked does not match --status blocked. Times are UTC.",
  examples: [
    "--after 7d",
    "--owner Priya --status blocked --format csv",
    `--log changes.ndjson --search "dark mode" --history`,
  ],
  flags: filtersSchema.extend({
    log: pathFlag("Read this log instead of the record. It needs no token and no network.").optional(),
    format: formatSchema.optional().describe("The output format."),
    json: booleanFlag("Short for --format json: a line per change, as the record gave it."),
  }),

  async run({ log, format: given, json, ...filters }, { io, client }) {
    const format = chosenFormat({ format: given, json });
    const file = log === undefined ? undefined : new UserFile(log, "read", io);
    const progress = new Progress(io.stderr);
    const onProgress = (changes: number) => progress.update(`Read ${count(changes, "change")}`);
    // Everything is read before anything is printed, so a failure prints no partial list.
    const reading = file
      ? listFromLog(file.lines(), { name: file.label, filters })
      : listFromRecord(client(), { ...filters, onProgress, onRetry: progress.onRetry }).then((changes) => ({
        changes,
        notes: [],
      }));
    const { changes, notes } = await reading.finally(() => progress.replaceWith());

    for (const text of await render(changes, { format, isHistory: filters.history, output: io.stdout })) {
      if (!await io.stdout.write(text)) return EXIT.ok;
    }
    const allNotes = changes.length > 0
      ? notes
      : [...notes, `No ${filters.history ? "change" : "decision"} matches`];
    await io.stderr.write(allNotes.map((note) => `${note}\n`).join(""));
    return EXIT.ok;
  },
});

/** In parts, because a long list would not fit in one string. */
async function render(
  changes: Change[],
  { format, isHistory, output }: {
    format: z.output<typeof formatSchema>;
    isHistory: boolean;
    output: Output;
  },
): Promise<Iterable<string>> {
  if (format === "text") return (isHistory ? timelines : listByDay)(changes, await createLayout(output));
  if (format === "markdown") {
    return (await import("../render/list_markdown.ts")).markdownList(changes, isHistory);
  }
  if (format === "json") {
    return inParts(changes, (part) => part.map((change) => `${safeJson(change)}\n`).join(""));
  }
  return inParts(changes, (await import("../render/list_csv.ts")).csvRows);
}

function* inParts(
  changes: Change[],
  format: (part: Change[], isFirst: boolean) => string,
): Generator<string> {
  for (let start = 0; start === 0 || start < changes.length; start += ROWS_PER_WRITE) {
    yield format(changes.slice(start, start + ROWS_PER_WRITE), start === 0);
  }
}
