import { runInProcess } from "../../scripts/in_process.ts";
import { pause } from "./clock.ts";
import { identity, toLines } from "./samples.ts";
import { answer, scripted } from "./scripted.ts";

export const changeOf = (n, fields = {}) => ({
  decision_id: `d${n}`,
  answer: `決定 ${n} 🚀`,
  status: "open",
  changed_at: "2026-07-02T13:46:40Z",
  ...fields,
});
export const checkpoint = (cursor, more = {}) => ({ cursor, org_id: "org_acme", ...more });
export const changesUpTo = (length) => Array.from({ length }, (_, n) => changeOf(n));

export const at = (n, ms, fields = {}) => changeOf(n, { changed_at: new Date(ms).toISOString(), ...fields });
export const cursorOf = ({ changed_at, decision_id }) => `${Date.parse(changed_at)}_${decision_id}`;

/** A log as one whole run writes it. */
export const logOf = (changes, { from = "0_", to = `${changes.length}_`, ...fields } = {}) =>
  toLines([
    checkpoint(from, { ...fields, more: true }),
    ...changes.map((change) => ({ change })),
    checkpoint(to, fields),
  ]);

/** A record whose feed is `changes`, in pages of `size()`. A cursor is the number of changes before it, and `_`. */
export function feedOf(changes, { size = () => 200, intercept = (_request) => undefined, ...options } = {}) {
  return scripted((request) => {
    const replaced = intercept(request);
    if (replaced) return replaced;
    if (request.params.name === "whoami") return answer(request, identity);
    const { since } = request.params.arguments;
    const start = since === undefined ? changes.length : parseInt(since);
    const limit = Math.min(size(), request.params.arguments.limit ?? 50);
    const page = changes.slice(start, start + limit);
    return answer(request, {
      changes: page,
      cursor: `${start + page.length}_`,
      has_more: page.length === limit,
    });
  }, options);
}

/** The page of a feed whose cursors have the time form. */
export function timedPage(rows, { since, limit = 50 }) {
  if (since === undefined) {
    return { changes: [], cursor: rows.length ? cursorOf(rows.at(-1)) : "0_", has_more: false };
  }
  const [, ms, id] = since.match(/^(\d+)_(.*)$/);
  const changes = rows.filter(({ changed_at, decision_id }) => {
    const gap = Date.parse(changed_at) - ms;
    return gap > 0 || (gap === 0 && decision_id > id);
  }).slice(0, limit);
  return {
    changes,
    cursor: changes.length ? cursorOf(changes.at(-1)) : since,
    has_more: changes.length === limit,
  };
}

/** A record with such a feed. A test may change `rows` at any time. */
export function timedFeedOf(rows, { intercept = (_request) => undefined } = {}) {
  return scripted((request) =>
    intercept(request) ||
    answer(request, request.params.name === "whoami" ? identity : timedPage(rows, request.params.arguments))
  );
}

export const httpDate = (ms) => new Date(ms).toUTCString();

/** Such a record whose replies have a `Date`. `delays` are the times before and after it reads the page. */
export function datedFeedOf(
  rows,
  {
    date = () => httpDate(Date.now()),
    delays = () => [],
    size = 200,
    intercept = () => undefined,
    ...options
  } = {},
) {
  return scripted(async (request) => {
    const [before, after] = delays(request);
    if (before) await pause(before);
    const { since, limit = 50 } = request.params.arguments;
    const isFeed = request.params.name !== "whoami";
    const reply = await intercept(request) ||
      answer(request, isFeed ? timedPage(rows, { since, limit: Math.min(limit, size) }) : identity);
    if (after) await pause(after);
    const header = date(request);
    if (header !== undefined) reply.headers.set("date", header);
    return reply;
  }, options);
}

export async function listOverMcp(args, record) {
  const params = { name: "list_decision_changes", arguments: args };
  const stdin = toLines([{ jsonrpc: "2.0", id: 1, method: "tools/call", params }]);
  return JSON.parse((await runInProcess(["mcp"], { record, stdin })).stdout).result;
}

/** The changes in a log, as a reader that passes over torn lines finds them. */
export function changesIn(log) {
  return (typeof log === "string" ? log : new TextDecoder().decode(log)).split("\n").flatMap((line) => {
    try {
      return JSON.parse(line).change ?? [];
    } catch {
      return [];
    }
  });
}
