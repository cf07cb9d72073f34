import { identity } from "./samples.ts";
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
