/** The hints that name a setting. The command line spells its settings as flags, and passes its own. */
import { READ_SCOPE } from "./names.ts";

export const LIBRARY_HINTS = {
  token: `Set it to a service token (rmcp_…) with the scope ${READ_SCOPE}`,
  plainHttp: "Use https, or on a network that you trust set allowHttp",
  timeout: "Try again, or allow more time with timeoutMs",
  inOrder: "With retries set to 0, list sends one request at a time",
};

export type Hints = typeof LIBRARY_HINTS;
