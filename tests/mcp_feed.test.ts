import assert from "node:assert/strict";
import { ChangeLister, LIST_CHANGES } from "../lib/mcp/list_changes.ts";
import { onFakeClock } from "./support/clock.ts";
import { at, cursorOf, listOverMcp, timedFeedOf, timedPage } from "./support/feeds.ts";
import { answer, never, scripted, status } from "./support/scripted.ts";

const MINUTE_MS = 60_000;
const inMinutes = (n, minutes, fields) => at(n, Date.now() + minutes * MINUTE_MS, fields);
const pageOf = async (args, record) => (await listOverMcp(args, record)).structuredContent;

function datedFeedOf(rows, intercept = (_request) => undefined) {
  return scripted(async (request) => {
    const reply = await intercept(request) || answer(request, timedPage(rows, request.params.arguments));
    reply.headers.set("date", new Date().toUTCString());
    return reply;
  }, { retries: 2 });
}

/** Calls as one server makes them. */
function listerFor({ client }) {
  const lister = new ChangeLister();
  const { signal } = new AbortController();
  return (args) => lister.list(LIST_CHANGES.input.parse(args), { client, signal, maxBytes: 20_000 });
}

/** One change an hour, up to a day ago. */
const hourly = (length, isZebra) =>
  Array.from({ length }, (_, n) => inMinutes(n, 60 * (n - length - 24), isZebra(n) && { answer: "Zebra" }));

Deno.test("no way to start gives an agent a cursor from the future, and a fresh change comes at once", async () => {
  const rows = [inMinutes(0, -60), inMinutes(1, 0), inMinutes(2, 0.2), inMinutes(3, 600)];
  for (const start of [{ since: "0_" }, { after: "2h" }, { status: ["open"] }, {}, { since: "now" }]) {
    const { changes, cursor, has_more } = await pageOf(start, datedFeedOf(rows));
    const isHead = Object.values(start).every((value) => value === "now");
    assert.deepEqual([changes, has_more], [isHead ? [] : rows, false]);
    assert.ok(isHead ? parseInt(cursor) <= Date.now() : cursor === cursorOf(rows[1]), cursor);
  }
});

Deno.test("overdue and several owners are filters, also as text", async () => {
  const owned = (n, name, due_at) => inMinutes(n, n - 60, { owner: { name }, due_at });
  const rows = [owned(0, "Priya", "2020-01-01"), owned(1, "Tomás", null), owned(2, "Lee, Ann", "2020-01-01")];
  const cases = [
    [{ overdue: true }, [0, 2]],
    [{ overdue: "true" }, [0, 2]],
    [{ overdue: false }, []],
    [{ overdue: "false", since: "0_" }, [0, 1, 2]],
    [{ owner: ["priya", "tomas"] }, [0, 1]],
    [{ owner: '["priya","tomas"]', overdue: true }, [0]],
    [{ owner: "Lee, Ann" }, [2]],
  ];
  for (const [args, wanted] of cases) {
    assert.deepEqual((await pageOf(args, timedFeedOf(rows))).changes, wanted.map((n) => rows[n]));
  }
  assert.equal((await listOverMcp({ overdue: "soon" }, timedFeedOf(rows))).isError, true);
});

Deno.test("a sparse search reads ahead, and a dense one makes no guess", async () => {
  const isGuess = ({ params }) => /^[1-9]\d*_$/.test(params.arguments.since);
  for (const [every, guesses] of [[1900, true], [25, false]]) {
    const rows = hourly(6000, (n) => n % every === 7);
    const record = datedFeedOf(rows);
    const { changes } = await pageOf({ search: "zebra" }, record);
    assert.deepEqual(changes, rows.filter((row) => row.answer === "Zebra").slice(0, 50));
    assert.equal(record.seen.some(isGuess), guesses);
  }
});

Deno.test("after a 429 the search ends in order, and so does the server's next one", async () => {
  await onFakeClock(async () => {
    const rows = hourly(6000, (n) => n % 1900 === 7);
    const load = { running: 0, refusals: 0 };
    const list = listerFor(datedFeedOf(rows, async () => {
      const isRefused = ++load.running > 2;
      await new Promise((resolve) => setTimeout(resolve, 50));
      load.running--;
      if (isRefused) load.refusals++;
      return isRefused && status(429, { "retry-after": "1" });
    }));
    const zebras = rows.filter((row) => row.answer === "Zebra");
    assert.deepEqual((await list({ search: "zebra" })).changes, zebras);
    const { refusals } = load;
    assert.ok(refusals > 0 && refusals < 8, `${refusals} refusals`);
    assert.deepEqual([(await list({ search: "zebra" })).changes, load.refusals], [zebras, refusals]);
  });
});

Deno.test("a call that ends aborts the requests that read ahead", async () => {
  const rows = hourly(12_000, (n) => n === 1100);
  const stalled = [];
  const record = datedFeedOf(rows, ({ params, init }) => {
    if (parseInt(params.arguments.since) < Date.parse(rows[3000].changed_at)) return undefined;
    stalled.push(init.signal);
    return never();
  });
  assert.deepEqual((await listerFor(record)({ search: "zebra", limit: 1 })).changes, [rows[1100]]);
  assert.deepEqual(new Set(stalled.map(({ aborted }) => aborted)), new Set([true]));
});

Deno.test("after counts among many changes from the future", async () => {
  const rows = Array.from({ length: 300 }, (_, n) => inMinutes(n, 10 + n));
  for (const filter of [{}, { status: ["open"] }]) {
    const page = await pageOf({ ...filter, after: rows[290].changed_at }, datedFeedOf(rows));
    assert.deepEqual(page.changes, rows.slice(290));
  }
});
