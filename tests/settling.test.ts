import * as fc from "fast-check";
import assert from "node:assert/strict";
import { logUpdates } from "../lib/log/follow.ts";
import { drain, watch } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { onFakeClock, pause } from "./support/clock.ts";
import { at, cursorOf, datedFeedOf, httpDate, timedPage } from "./support/feeds.ts";
import { exits } from "./support/process.ts";
import { SEEDED } from "./support/samples.ts";
import { answer, failure } from "./support/scripted.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const inFeedOrder = (a, b) =>
  `${a.changed_at} ${a.decision_id}` < `${b.changed_at} ${b.decision_id}` ? -1 : 1;
const changesOf = async (pages) => (await Array.fromAsync(pages)).flatMap((page) => page.changes);

Deno.test("a log gets each change once, and a change made before a run is in that run", async () => {
  const writes = fc.record({
    afterMs: fc.constantFrom(0, 0, 10, 100, 300, 700, 1500),
    decision: fc.nat(14),
    aheadMs: fc.constantFrom(0, 0, 0, 0, 0, 0, 1500, 3000, 8000),
    commitMs: fc.constantFrom(0, 0, 10, 500, 1500, 1990),
  });
  const scenes = fc.record({
    writes: fc.array(writes, { minLength: 5, maxLength: 25 }),
    rowsMove: fc.boolean(),
    /** How far the record's clock is ahead of this machine's. */
    offsetMs: fc.tuple(fc.constantFrom(0, -HOUR_MS, HOUR_MS, -3000, 3000), fc.nat(999)).map(([a, b]) =>
      a + b
    ),
    staleMs: fc.array(fc.constantFrom(0, 400, 990), { minLength: 1 }),
    delays: fc.array(fc.array(fc.constantFrom(0, 0, 20, 300, 2500), { minLength: 2, maxLength: 2 }), {
      minLength: 1,
    }),
    pauses: fc.array(fc.constantFrom(10, 200, 900, 2500), { minLength: 1 }),
    size: fc.constantFrom(2, 3, 200),
  });
  const met = { lateCommits: 0, moves: 0, freshChanges: 0 };

  async function play({ writes, rowsMove, offsetMs, staleMs, delays, pauses, size }) {
    const recordNow = () => Date.now() + offsetMs;
    const rows = [];
    const committed = [];
    function commit(row) {
      const earlier = rows.findIndex(({ decision_id }) => rowsMove && decision_id === row.decision_id);
      if (earlier >= 0) met.moves += rows.splice(earlier, 1).length;
      if (rows.some((other) => inFeedOrder(row, other) < 0)) met.lateCommits++;
      rows.push(row);
      rows.sort(inFeedOrder);
      committed.push(row);
    }
    let isWriting = true;
    async function write() {
      const commits = new Map();
      for (const { afterMs, decision, aheadMs, commitMs } of writes) {
        if (afterMs) await pause(afterMs);
        const row = at(decision, recordNow() + aheadMs);
        if (!commits.has(cursorOf(row))) commits.set(cursorOf(row), pause(commitMs).then(() => commit(row)));
      }
      await Promise.all(commits.values());
      await pause(8000);
      isWriting = false;
    }
    const { client } = datedFeedOf(rows, {
      size,
      date: ({ n }) => httpDate(recordNow() - staleMs[n % staleMs.length]),
      delays: ({ n }) => delays[n % delays.length],
    });

    const writing = write();
    const log = [];
    for (let run = 0, since = "0_", isLast = false; !isLast; run++) {
      await pause(pauses[run % pauses.length]);
      isLast = !isWriting;
      const made = committed.filter((row) => Date.parse(row.changed_at) <= recordNow());
      met.freshChanges += made.filter((row) => Date.parse(row.changed_at) > recordNow() - 2000).length;
      const progress = { update() {}, tellPerson() {} };
      for await (const { changes, cursor } of logUpdates({ since }, { client: () => client, progress })) {
        log.push(...changes.map(cursorOf));
        since = cursor;
      }
      // A state that a later one has replaced is no longer in the feed.
      const missed = made.filter((row) => rows.includes(row) && !log.includes(cursorOf(row)));
      assert.deepEqual(missed, []);
    }
    await writing;
    assert.deepEqual(log, [...new Set(log)]);
    assert.deepEqual(rows.map(cursorOf).filter((cursor) => !log.includes(cursor)), []);
  }
  const property = fc.asyncProperty(scenes, async (scene) => void await onFakeClock(() => play(scene)));
  await fc.assert(property, { ...SEEDED, numRuns: 120, endOnFailure: true });
  assert.ok(Object.values(met).every((times) => times > 100), JSON.stringify(met));
});

Deno.test("a run waits only for fresh changes, and ends on a feed that never rests", async () => {
  const old = await onFakeClock(() =>
    changesOf(drain(datedFeedOf([at(0, Date.now() - 3000)]).client, { since: "0_" }))
  );
  assert.deepEqual([old.value.length, old.seconds < 0.1], [1, true]);

  const busy = await onFakeClock(() => {
    const rows = Array.from({ length: 6000 }, (_, n) => at(n, Date.now() + 10 * n));
    return changesOf(drain(datedFeedOf(rows, { size: 50 }).client, { since: "0_" }));
  });
  assert.ok(busy.value.length >= 200 && busy.seconds <= 4.2, `${busy.value.length} in ${busy.seconds} s`);
});

Deno.test("a Date that is missing or malformed leaves this machine's clock, and a stuck one causes no hang", async () => {
  const began = 1e12;
  const rows = [at(0, began - MINUTE_MS), at(1, began)];
  const dates = [undefined, "", "yesterday", "1", "Sun, 99 Sep 2001 01:46:40 GMT", httpDate(began)];
  for (const date of dates) {
    const { client } = datedFeedOf(rows, { date: () => date });
    const { value, seconds } = await onFakeClock(() => changesOf(drain(client, { since: "0_" })));
    assert.deepEqual([value, seconds <= 4], [rows, true], date);
  }
});

Deno.test("a Date that is hours behind the rows is an error that names the record's clock, and loses nothing", async () => {
  const rows = [at(0, Date.now() - 5 * HOUR_MS), at(1, Date.now() - MINUTE_MS)];
  const { client } = datedFeedOf(rows, { date: () => httpDate(Date.now() - 3 * HOUR_MS) });
  const pages = drain(client, { since: "0_" });
  assert.equal((await pages.next()).value.cursor, cursorOf(rows[0]));
  await failure(pages.next(), "future_change", /ahead of the record's clock/);
});

Deno.test("a change a few minutes ahead is no error, and only a terminal is told that it waits", async () => {
  const record = datedFeedOf([at(0, Date.now() - MINUTE_MS), at(1, Date.now() + 3 * MINUTE_MS)]);
  const args = ["drain", "--since", "0_"];
  assert.equal(exits(await runInProcess(args, { record }), 0).stderr, "");
  assert.match(
    exits(await runInProcess(args, { record, terminals: ["stderr"] }), 0).stderr,
    /wait for a later run/,
  );
});

Deno.test("a head a few seconds past the record's Date is replaced by the present", async () => {
  const rows = [at(0, Date.now() - MINUTE_MS), at(1, Date.now() + 10_000)];
  const pages = watch(datedFeedOf(rows).client);
  assert.equal((await pages.next()).value.cursor, cursorOf(rows[0]));
  await pages.return();
});

Deno.test("a slow reply does not settle what was fresh when the record read the page", async () => {
  await onFakeClock(async () => {
    const [late, first] = [at(0, Date.now() - 500), at(1, Date.now())];
    const rows = [first];
    pause(1000).then(() => rows.unshift(late));
    const { client } = datedFeedOf(rows, { delays: ({ n }) => n === 1 ? [0, 5000] : [] });
    assert.deepEqual(await changesOf(drain(client, { since: "0_" })), [late, first]);
  });
});

Deno.test("each poll has the changes that were made before it", async () => {
  const { seconds } = await onFakeClock(async () => {
    const rows = [];
    const pages = watch(datedFeedOf(rows).client, { intervalMs: 60_000 });
    await pages.next();
    pause(59_500).then(() => rows.push(at(0, Date.now())));
    assert.deepEqual((await pages.next()).value.changes, rows);
    await pages.return();
  });
  assert.ok(seconds < 64, `it came after ${seconds} s`);
});

Deno.test("after an outage, a poll reads all that has gathered", async () => {
  await onFakeClock(async () => {
    const began = Date.now();
    const rows = [at(0, began - HOUR_MS), at(1, began - HOUR_MS)];
    function date({ n }) {
      if (n > 1 && Date.now() < began + MINUTE_MS) throw new TypeError("fetch failed");
      return httpDate(Date.now());
    }
    const pages = watch(datedFeedOf(rows, { date, size: 2 }).client, { since: "0_" });
    await pages.next();
    rows.push(...[2, 3, 4].map((n) => at(n, began + 30_000)));
    assert.equal((await pages.next()).value.has_more, true);
    await pages.return();
  });
});

Deno.test("where a server and its proxy both send a Date, the first is the record's clock", async () => {
  await onFakeClock(async () => {
    const rows = [at(0, Date.now() - HOUR_MS), at(1, Date.now() - MINUTE_MS)];
    const date = () => `${httpDate(Date.now() - 2 * MINUTE_MS)}, ${httpDate(Date.now())}`;
    assert.deepEqual(await changesOf(drain(datedFeedOf(rows, { date }).client, { since: "0_" })), [rows[0]]);
  });
});

Deno.test("a short reply to the request that cuts a page does not end the feed", async () => {
  const rows = [-3, -2, -1, 1].map((minutes, n) => at(n, Date.now() + minutes * MINUTE_MS));
  const intercept = (request) =>
    request.n === 2 && answer(request, timedPage(rows, { since: "0_", limit: 1 }));
  assert.deepEqual(
    await changesOf(drain(datedFeedOf(rows, { intercept }).client, { since: "0_" })),
    rows.slice(0, 3),
  );
});
