/** An MCP call on a record that is slow, silent or rate-limited ends in time, and keeps its progress. */
import assert from "node:assert/strict";
import { onFakeClock } from "./support/clock.ts";
import { cursorOf, datedFeedOf, timedPage } from "./support/feeds.ts";
import { hourly, inMinutes, listerFor } from "./support/lister.ts";
import { answer, failure, never, status } from "./support/scripted.ts";

const DAY_MINUTES = 24 * 60;

/** Each call and the rows get a simulated clock of their own, which starts at the same time. */
const simulated = async (work) => (await onFakeClock(async () => await work())).value;

/** Pages as a model does, on a record that takes `seconds` a request. */
async function readToEnd(rows, seconds, args) {
  const requests = [];
  const delays = (
    { params },
  ) => (requests.push([performance.now(), params.arguments.since]), [seconds * 1000]);
  const list = listerFor(datedFeedOf(rows, { retries: 2, delays }));
  const changes = [];
  for (let page = { has_more: true }, calls = 0; page.has_more; changes.push(...page.changes)) {
    assert.ok(++calls < 200);
    const call = await onFakeClock(() =>
      list({ ...args, since: page.cursor, after: page.after ?? args.after })
    );
    page = call.value;
    assert.ok(call.seconds < 50, `${call.seconds} s`);
    const late = requests.splice(0).filter(([ms], n, all) => ms >= 20_000 && all[n][1] !== all[n - 1][1]);
    assert.deepEqual(late, [], "it started a new page after 20 seconds");
  }
  return changes;
}

Deno.test("a slow record with a change from the future is read to its end", async () => {
  const rows = await simulated(() => [
    ...Array.from({ length: 30 }, (_, n) => inMinutes(n, (n - 29.5) * DAY_MINUTES)),
    inMinutes(30, 30 * DAY_MINUTES),
  ]);
  for (const seconds of [7, 12]) {
    for (const more of [{}, { status: ["open"] }, { status: ["open"], limit: 3 }]) {
      assert.deepEqual(await readToEnd(rows, seconds, { after: "7d", ...more }), rows.slice(23));
    }
  }
});

Deno.test("40,000 changes at 10 seconds a request are searched to their end", async () => {
  const rows = (await simulated(() => hourly(40_000, () => false)))
    .map((row, n) => n % 900 === 450 || n > 39_980 ? { ...row, owner: { name: "Priya" } } : row);
  const owned = rows.filter(({ owner }) => owner);
  const args = { owner: ["priya"], limit: 5 };
  assert.deepEqual(await readToEnd(rows, 10, args), owned);
  assert.deepEqual(await readToEnd(rows, 10, { ...args, after: owned.at(-21).changed_at }), owned.slice(-21));
});

Deno.test("at 50 seconds a call aborts its request, and keeps its progress if it has any", async () => {
  const rows = await simulated(() => hourly(1000, () => false));
  async function callUntilSilent(silentAfter, settle) {
    let stalled;
    const intercept = ({ n, init }) => n > silentAfter && (stalled = init.signal, never());
    const list = listerFor(datedFeedOf(rows, { intercept, timeoutMs: 600_000 }));
    const { value, seconds } = await onFakeClock(() => settle(list({ search: "zebra" })));
    assert.deepEqual([Math.round(seconds), stalled.aborted], [50, true]);
    return value;
  }
  await callUntilSilent(0, (call) => failure(call, "timeout", /within 50 s/));
  assert.deepEqual(await callUntilSilent(2, (call) => call), {
    changes: [],
    cursor: cursorOf(rows[399]),
    has_more: true,
  });
});

Deno.test("a late call still replaces a cursor from the future, or returns an earlier one", async () => {
  await onFakeClock(async () => {
    const rows = [...hourly(900, () => false), inMinutes(999, 60)];
    const slow = datedFeedOf(rows, { delays: ({ n }) => [n === 1 ? 21_000 : 0] });
    assert.deepEqual(await listerFor(slow)({}), {
      changes: [],
      cursor: cursorOf(rows[899]),
      has_more: false,
    });
    const silent = datedFeedOf(rows, { intercept: ({ n }) => n > 3 && never() });
    assert.deepEqual(await listerFor(silent)({}), {
      changes: [],
      cursor: cursorOf(rows[199]),
      has_more: true,
    });
  });
});

Deno.test("whenever the record goes silent, a call asks for no page after 20 seconds, and keeps its progress", async () => {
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
          performance.now() <= 50_000 && askedAt.at(-1) < 20_000,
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
    for (let allowed = 4; allowed < 10; allowed++) {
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

Deno.test("a transient error before the changes from the future is an error only if nothing was passed", async () => {
  const rows = [inMinutes(0, -60), inMinutes(1, 60)];
  const failingFrom = (from) =>
    listerFor(datedFeedOf(rows, { intercept: ({ n }) => n >= from && status(503) }));
  const cursor = cursorOf(rows[0]);
  assert.deepEqual(await failingFrom(3)({ since: "0_" }), { changes: [rows[0]], cursor, has_more: true });
  await failure(failingFrom(2)({ since: cursor }), "http_error");
});

Deno.test("a call that has ended leaves no timer", { sanitizeOps: true }, async () => {
  assert.equal((await listerFor(datedFeedOf(hourly(3, () => false)))({ since: "0_" })).changes.length, 3);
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
