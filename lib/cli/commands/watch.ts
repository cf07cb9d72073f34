import { defineCommand } from "../command.ts";
import { intervalFlag } from "../feed/log_updates.ts";
import { LOG_DETAILS, pipeFlags, printFeed } from "../feed/print_feed.ts";

export default defineCommand({
  summary: "Print the changes up to now, then keep polling",
  details: `${LOG_DETAILS}\nAfter its first page it retries through outages. It stops only if the token is ` +
    "refused, or the cursor has expired or does not advance.",
  examples: ["--status dropped,superseded", "--after 24h --json"],
  flags: pipeFlags.extend({ interval: intervalFlag }),
  run: (flags, context) => printFeed(flags, context),
});
