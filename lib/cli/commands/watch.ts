import { INTERVAL_SECONDS } from "../../support/limits.ts";
import { defineCommand, secondsFlag } from "../context/command.ts";
import { LOG_DETAILS, pipeFlags, printFeed } from "../feed/print_feed.ts";

export default defineCommand({
  summary: "Print the changes up to now, then keep polling",
  details: `${LOG_DETAILS}\nAfter its first page it retries through outages. It stops only if the token is ` +
    "refused, or the cursor has expired or does not advance.",
  examples: ["--status dropped,superseded", "--after 24h --json"],
  flags: pipeFlags.extend({
    interval: secondsFlag(INTERVAL_SECONDS, "The wait between polls.").default(INTERVAL_SECONDS.default),
  }),
  run: (flags, context) => printFeed(flags, context),
});
