import assert from "node:assert/strict";
import { ChangeLister, LIST_CHANGES } from "../lib/mcp/list_changes.ts";
import { onFakeClock } from "./support/clock.ts";
import { at, cursorOf, datedFeedOf, httpDate, listOverMcp, timedFeedOf, timedPage } from "./support/feeds.ts";
import { answer, failure, never, status } from "./support/scripted.ts";

const MINUTE_MS = 60_000;
const inMinutes = (n, minutes, fields) => at(n, Date.now() + minutes * MINUTE_MS, fields);
const pageOf = async (args, record) => (await listOverMcp(args, record)).structuredContent;

const retryingFeedOf = (rows, intercept) => datedFeedOf(rows, { intercept, retries: 2 });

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

Deno.test("whenever the record goes silent, a call asks for no page after 20 seconds, and keeps its progress", async () => {
  const TIMEOUT_SECONDS = 30;
  for (const args of [{ search: "zebra" }, { search: "zebra", after: "400d" }]) {
    for (const silentAfter of [3, 5, 6, 9, 17]) {
      await onFakeClock(async () => {
        const rows = hourly(12_000, (n) => n % 1900 === 700);
        const askedAt = [];
        const record = datedFeedOf(rows, {
          retries: 2,
          delays: () => (askedAt.push(performance.now()), [2000]),
          intercept: ({ n }) => n > silentAfter && never(),
        });
        const page = await listerFor(record)(args);
        assert.ok(
          performance.now() <= (20 + TIMEOUT_SECONDS) * 1000 && askedAt.at(-1) < 20_000,
          `${askedAt}`,
        );
        assert.ok(page.has_more && rows.some((row) => cursorOf(row) === page.cursor));

        const rest = await listerFor(datedFeedOf(rows))({ ...args, since: page.cursor });
        assert.deepEqual(
          [...page.changes, ...rest.changes],
          (await listerFor(datedFeedOf(rows))(args)).changes,
        );
      });
    }
  }
});

Deno.test("a slow record is not read ahead after 20 seconds either", async () => {
  await onFakeClock(async () => {
    const askedAt = [];
    const delays = () => (askedAt.push(performance.now()), [3000]);
    const page = await listerFor(datedFeedOf(hourly(40_000, () => false), { retries: 2, delays }))({
      search: "zebra",
    });
    assert.ok(page.has_more && askedAt.length > 10 && askedAt.at(-1) < 20_000, `${askedAt}`);
  });
});

Deno.test("behind a rate limit that stops each call at any request, paging still gets every change", async () => {
  const rows = [...hourly(3000, () => false), inMinutes(9000, 10)];
  const after = rows[2930].changed_at;
  for (const filter of [{}, { status: ["open"] }]) {
    for (let allowed = 5; allowed < 10; allowed++) {
      let left;
      const list = listerFor(
        datedFeedOf(rows, { intercept: () => --left < 0 && status(429, { "retry-after": "60" }) }),
      );
      const changes = [];
      for (let page = { has_more: true }, calls = 0; page.has_more; changes.push(...page.changes)) {
        assert.ok(++calls < 10);
        left = allowed;
        page = await list({ ...filter, after, since: page.cursor });
      }
      assert.deepEqual(changes, rows.slice(2930));
    }
  }
});

Deno.test("with no time left to cut a page or to replace a future cursor, a call has a safe cursor or fails", async () => {
  await onFakeClock(async () => {
    const rows = [
      ...hourly(900, () => false).map((row) => ({ ...row, answer: "a".repeat(1000) })),
      inMinutes(999, 60),
    ];
    const slowAt = (slow) => listerFor(datedFeedOf(rows, { delays: ({ n }) => [n === slow ? 21_000 : 0] }));
    const list = listerFor(datedFeedOf(rows, { delays: () => [21_000] }));
    await failure(list({ since: "0_" }), "timeout", /within 20 s/);
    // The next call asks for a page that fits.
    assert.deepEqual((await list({ since: "0_" })).changes[0], rows[0]);
    await failure(slowAt(1)({}), "timeout", /within 20 s/);

    const uncut = await slowAt(3)({ after: rows[100].changed_at });
    assert.deepEqual([uncut.changes, uncut.cursor, uncut.has_more], [[], cursorOf(rows[99]), true]);
    assert.deepEqual(await slowAt(3)({}), { changes: [], cursor: cursorOf(rows[199]), has_more: true });
  });
});

Deno.test("cursors that only look like future times cost a long search none of its progress", async () => {
  await onFakeClock(async () => {
    const rows = hourly(3000, () => false);
    const intercept = (request) => {
      const { since, limit } = request.params.arguments;
      const page = timedPage(rows, { since: since.replace(/^99/, ""), limit });
      return answer(request, { ...page, cursor: `99${page.cursor}` });
    };
    const list = listerFor(datedFeedOf(rows, { intercept, delays: () => [7000] }));
    const first = await list({ search: "zebra" });
    const second = await list({ search: "zebra", since: first.cursor });
    assert.deepEqual([first.cursor, second.cursor], [599, 1199].map((n) => `99${cursorOf(rows[n])}`));
  });
});

Deno.test("an error after the search for a time is an error if it is not transient, or if nothing was passed", async () => {
  const rows = hourly(10, () => false);
  const failing = (from, code) =>
    listerFor(
      datedFeedOf(rows, { intercept: ({ n }) => n >= from && status(code, { "retry-after": "60" }) }),
    );
  const after = rows[5].changed_at;
  assert.equal((await failing(3, 429)({ after })).cursor, cursorOf(rows[4]));
  await failure(failing(3, 401)({ after }), "unauthorized");
  await failure(failing(2, 429)({ after, since: cursorOf(rows[4]) }), "rate_limited");
});

Deno.test("with no filter, each state of a decision in the future is a change", async () => {
  const rows = [inMinutes(0, 10), inMinutes(0, 11, { status: "dropped" })];
  assert.deepEqual((await pageOf({ since: "0_" }, datedFeedOf(rows))).changes, rows);
  assert.deepEqual((await pageOf({ search: "決定" }, datedFeedOf(rows))).changes, [rows[1]]);
});
