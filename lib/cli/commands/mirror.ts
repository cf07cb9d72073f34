import { IS_WINDOWS, lockPathFor } from "../../support/paths.ts";
import { UserFile } from "../../files/user_file.ts";
import { checkFilter } from "../../log/checks.ts";
import { feedFlags, logUpdates } from "../../log/follow.ts";
import { LogFile } from "../../log/log_file.ts";
import { BEGINNING } from "../../record/tools.ts";
import { invalidArgument } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { INTERVAL_SECONDS } from "../../support/limits.ts";
import { count } from "../../support/text.ts";
import { booleanFlag, defineCommand, pathFlag, secondsFlag } from "../context/command.ts";
import { Progress } from "../render/progress.ts";

export default defineCommand({
  summary: "Keep a history of the feed in a file",
  details:
    "Run the same line the first time and every time after. A new file starts at the beginning of the " +
    "feed, or where --since or --after says. It locks the file, repairs the end of a log after a crash, and " +
    "prints nothing from cron when all is well. The record may keep only each decision's latest state, so " +
    "earlier states in the file cannot be fetched again.",
  examples: ["changes.ndjson", "changes.ndjson --follow", "reversals.ndjson --status dropped,superseded"],
  operand: "file",
  flags: feedFlags.extend({
    file: pathFlag("The log."),
    follow: booleanFlag("Keep polling, as watch does."),
    interval: secondsFlag(
      INTERVAL_SECONDS,
      `With --follow: the wait between polls, ${INTERVAL_SECONDS.default} by default.`,
    ).optional(),
  }),

  async run({ file: name, follow, interval, since, after, status }, { io, client }) {
    if (interval && !follow) {
      throw invalidArgument("--interval works only with --follow", "Add --follow, or leave it out");
    }
    const file = new UserFile(name, "write", io);
    // On Windows a lock keeps readers out too.
    const log = await LogFile.open(file, IS_WINDOWS ? lockPathFor(file.path) : undefined);
    const progress = new Progress(io.stderr);
    let added = 0;
    try {
      const hasStart = since !== undefined || after !== undefined;
      if (log.end && hasStart) {
        throw invalidArgument(
          `${file.label} is already a log, and ${since ? "--since" : "--after"} only starts a new one`,
          "Leave it out. In a scheduled job, it would silently skip changes if the file were ever emptied",
        );
      }
      if (log.end) checkFilter(log.end, status);

      const start = {
        since: hasStart ? since : BEGINNING,
        after,
        status,
        interval: follow ? interval ?? INTERVAL_SECONDS.default : undefined,
      };
      let note = log.end || hasStart
        ? ""
        : `Starting a new log in ${file.label}, from the beginning of the feed\n`;
      const updates = logUpdates(start, { log: log.end, client, progress, checksHead: true });
      for await (const { changes, text } of updates) {
        if (note) await progress.replaceWith(note);
        note = "";
        await log.append(text);
        added += changes.length;
      }
    } finally {
      await log.close();
      await progress.replaceWith();
    }
    await progress.tellPerson(`${file.label} is up to date: ${count(added, "new change")}`);
    return EXIT.ok;
  },
});
