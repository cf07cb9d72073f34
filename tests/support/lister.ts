/** `list_decision_changes` without its server, and feeds that are dated from now. */
import { ChangeLister, LIST_CHANGES } from "../../lib/mcp/list_changes.ts";
import { at } from "./feeds.ts";

export const MINUTE_MS = 60_000;
export const inMinutes = (n, minutes, fields) => at(n, Date.now() + minutes * MINUTE_MS, fields);

/** Calls as one server makes them. */
export function listerFor({ client }) {
  const lister = new ChangeLister();
  const { signal } = new AbortController();
  return (args) => lister.list(LIST_CHANGES.input.parse(args), { client, signal, maxBytes: 20_000 });
}

/** One change an hour, up to a day ago. */
export const hourly = (length, isZebra) =>
  Array.from({ length }, (_, n) => inMinutes(n, 60 * (n - length - 24), isZebra(n) && { answer: "Zebra" }));
