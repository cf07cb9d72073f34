import { parseHttpDate } from "./reply_time.ts";

/** The wait that `Retry-After` asks for, in seconds or as a date. A malformed value asks for none. */
export function retryAfterMs(headers: Headers): number | undefined {
  const asked = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(asked)) return Number(asked) * 1000;
  // A date is on the endpoint's clock, which may differ from ours.
  const waitMs = parseHttpDate(asked) - (parseHttpDate(headers.get("date")) || Date.now());
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
