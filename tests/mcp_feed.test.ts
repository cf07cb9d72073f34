import assert from "node:assert/strict";
import { onFakeClock } from "./support/clock.ts";
import { cursorOf, datedFeedOf, httpDate, listOverMcp, timedFeedOf } from "./support/feeds.ts";
import { hourly, inMinutes, listerFor, MINUTE_MS } from "./support/lister.ts";
import { never, status } from "./support/scripted.ts";

const pageOf = async (args, record) => (await listOverMcp(args, record)).structuredContent;

const retryingFeedOf = (rows, intercept) => datedFeedOf(rows, { intercept, retries: 2 });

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
    const record = retryingFeedOf(rows);
    const { changes } = await pageOf({ search: "zebra" }, record);
    assert.deepEqual(changes, rows.filter((row) => row.answer === "Zebra").slice(0, 50));
    assert.equal(record.seen.some(isGuess), guesses);
  }
});

Deno.test("after a 429 the search ends in order, and so does the server's next one", async () => {
  await onFakeClock(async () => {
    const rows = hourly(6000, (n) => n % 1900 === 7);
    const load = { running: 0, refusals: 0 };
    const list = listerFor(retryingFeedOf(rows, async () => {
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
  const record = retryingFeedOf(rows, ({ params, init }) => {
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

Deno.test("a result says first that it left out changes from the future, and only if it did", async () => {
  const rows = Array.from({ length: 45 }, (_, n) => inMinutes(n, n < 5 ? n - 60 : n / 100 - 1));
  const record = datedFeedOf(rows, { date: () => httpDate(Date.now() - 2 * MINUTE_MS) });
  for (const start of [{ since: "0_" }, { after: "2h" }, { status: ["open"] }]) {
    for (const limit of [6, 44, 45, 46]) {
      const page = await pageOf({ ...start, limit }, record);
      assert.deepEqual([page.changes, page.cursor, page.has_more], [
        rows.slice(0, limit),
        cursorOf(rows[4]),
        false,
      ]);
      assert.equal(Object.keys(page)[0], limit < 45 ? "incomplete" : "changes");
      if (limit < 45) {
        assert.match(page.incomplete, /dated after the record's clock.*Narrow.*ask again later/);
      }
    }
  }
});

Deno.test("the notice counts towards a page's size, and a match far into the future is not lost in silence", async () => {
  for (let length = 900; length < 1100; length += 7) {
    const rows = Array.from({ length: 40 }, (_, n) => inMinutes(n, 1 + n, { answer: "a".repeat(length) }));
    const { content: [{ text }] } = await listOverMcp({ since: "0_" }, datedFeedOf(rows));
    assert.ok(
      text.startsWith('{"incomplete"') && text.length <= 20_000 && text.length > 18_500,
      `${text.length}`,
    );
  }
  const rows = Array.from({ length: 500 }, (_, n) => inMinutes(n, 1 + n, n === 450 && { answer: "Zebra" }));
  const early = rows.with(450, inMinutes(450, 451)).with(0, { ...rows[0], answer: "Zebra" });
  assert.equal((await pageOf({ search: "zebra", limit: 1 }, datedFeedOf(early))).incomplete, undefined);
  const found = await pageOf({ search: "zebra" }, datedFeedOf(rows));
  assert.deepEqual([found.changes, found.incomplete], [[rows[450]], undefined]);
  const interrupted = await pageOf(
    { search: "zebra" },
    datedFeedOf(rows, { intercept: ({ n }) => n > 2 && status(503, { "retry-after": "60" }) }),
  );
  assert.deepEqual([interrupted.changes, typeof interrupted.incomplete], [[], "string"]);
});

Deno.test("a page that is full just before the future has more, and the next call gets it", async () => {
  const rows = [inMinutes(0, -60), inMinutes(1, 10)];
  const record = datedFeedOf(rows);
  const first = await pageOf({ status: ["open"], limit: 1 }, record);
  assert.deepEqual(first, { changes: [rows[0]], cursor: cursorOf(rows[0]), has_more: true });
  const next = await pageOf({ status: ["open"], limit: 1, since: first.cursor }, record);
  assert.deepEqual(next, { changes: [rows[1]], cursor: first.cursor, has_more: false });
});

Deno.test("a cursor from the future is replaced only by an earlier one, whatever a later reply's Date says", async () => {
  const rows = [-150, -0.5, -0.45, -0.4, -0.35].map((minutes, n) => inMinutes(n, minutes));
  const cursors = new Set();
  for (let slowReplies = 1; slowReplies < 6; slowReplies++) {
    const date = ({ n }) => httpDate(Date.now() - (n <= slowReplies ? MINUTE_MS : 0));
    const { changes, cursor } = await pageOf(
      { since: cursorOf(rows[1]), limit: 2 },
      datedFeedOf(rows, { date }),
    );
    assert.deepEqual(changes, rows.slice(2, 4));
    cursors.add(cursor);
  }
  assert.deepEqual([...cursors], [cursorOf(rows[1]), cursorOf(rows[0])]);
});

Deno.test("with no filter, each state of a decision in the future is a change", async () => {
  const rows = [inMinutes(0, 10), inMinutes(0, 11, { status: "dropped" })];
  assert.deepEqual((await pageOf({ since: "0_" }, datedFeedOf(rows))).changes, rows);
  assert.deepEqual((await pageOf({ search: "決定" }, datedFeedOf(rows))).changes, [rows[1]]);
});
