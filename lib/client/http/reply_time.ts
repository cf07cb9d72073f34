/** When the record sent a reply, by its own clock. It is kept beside a result, which is passed on as it arrived. */

export interface ReplyTime {
  /** The `Date` header, in milliseconds. It is rounded down to a second, and a server may cache it for another. */
  date: number;
  /** When the request was sent, and when its headers arrived, by `performance.now()`. */
  sentAt: number;
  receivedAt: number;
}

const times = new WeakMap<object, ReplyTime>();

/** Undefined if the reply had no valid `Date`. */
export function replyTimeOf(result: object): ReplyTime | undefined {
  return times.get(result);
}

export function withReplyTime<T>(result: T, time: ReplyTime | undefined): T {
  if (time && typeof result === "object" && result !== null) times.set(result, time);
  return result;
}

/** Call it as soon as the headers have arrived. */
export function readReplyTime(headers: Headers, sentAt: number): ReplyTime | undefined {
  const date = parseHttpDate(headers.get("date"));
  return Number.isNaN(date) ? undefined : { date, sentAt, receivedAt: performance.now() };
}

/**
 * `Date.parse` finds a date in nearly any text, and reads HTTP's oldest format as local time. If a server and its
 * proxy both send the header, the first value counts.
 */
export function parseHttpDate(header: string | null): number {
  const [date] = header?.match(/^[A-Z][a-z]+,? [\w -]+ \d\d:\d\d:\d\d(?: \d{4})?(?=( GMT| UTC)?(,|$))/) ?? [];
  return date ? Date.parse(`${date} GMT`) : NaN;
}
