import { defineCommand } from "../context/command.ts";
import { LOG_DETAILS, pipeFlags, printFeed } from "../feed/print_feed.ts";

export default defineCommand({
  summary: "Print the changes up to now, and exit",
  details: LOG_DETAILS,
  examples: ["--since 0_ --status dropped,superseded", "--after 7d --json"],
  flags: pipeFlags,
  run: (flags, context) => printFeed(flags, context),
});
