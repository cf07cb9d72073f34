import * as fc from "fast-check";
import assert from "node:assert/strict";
import { DAY_MS } from "../lib/schemas/time.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { list } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { onFakeClock } from "./support/clock.ts";
import { at, cursorOf, datedFeedOf, feedOf, httpDate } from "./support/feeds.ts";
import { fails } from "./support/process.ts";
import { SEEDED } from "./support/samples.ts";
import { answer, failure, never, scripted, status } from "./support/scripted.ts";

const HOUR_MS = 3_600_000;
const timeOf = (row) => Date.parse(row.changed_at);
const isGuess = ({ params }) => /^[1-9]\d*_$/.test(params.arguments.since);
const nextTurn = ((schedule) => () => new Promise((resolve) => schedule(resolve)))(setImmediate);

/** One change an hour, up to a day ago. */
const hourly = (length, now = Date.now()) =>
  Array.from({ length }, (_, n) => at(1000 + n, now - DAY_MS - (length - n) * HOUR_MS));

/** This record sorts ids from high to low, so a reader that compared them would lose rows. */
const inFeedOrder = (a, b) => timeOf(a) - timeOf(b) || (a.decision_id > b.decision_id ? -1 : 1);

function pageAfter(rows, since, size) {
  const [ms, id] = since.split("_");
  const changes = rows
    .filter((row) => timeOf(row) > ms || (timeOf(row) === Number(ms) && (!id || row.decision_id < id)))
    .slice(0, size);
  const cursor = changes.length ? cursorOf(changes.at(-1)) : since;
  return { changes, cursor, has_more: changes.length === size };
}

/** A record with small pages, whose replies take `turns()` turns of the event loop. */
function recordOf(rows, { size = 5, turns = () => 1, intercept = () => undefined, retries = 1 } = {}) {
  const load = { now: 0, most: 0 };
  const record = scripted(async (request) => {
    // A 400 makes the client try a handshake.
    if (request.method !== "tools/call") return status(400);
    load.most = Math.max(load.most, ++load.now);
    const reply = intercept(request, load.now) ||
      answer(request, pageAfter(rows, request.params.arguments.since, size));
    for (let turn = turns(request); turn > 0; turn--) await nextTurn();
    load.now--;
    return reply;
  }, { retries });
  return { ...record, load };
}

Deno.test("a long feed is read eight stretches at once, after four pages in order, with few more requests", async () => {
  const rows = hourly(2000);
  const { client, seen, load } = recordOf(rows, { size: 20 });
  const progress = [];
  assert.deepEqual(await list(client, { onProgress: (read) => progress.push(read) }), rows.toReversed());
  assert.deepEqual([load.most, seen.slice(0, 4).some(isGuess)], [8, false]);
  assert.ok(seen.length <= 1.3 * 101, `${seen.length} requests`);
  assert.ok(progress.length >= 100 && progress.at(-1) >= rows.length);
});

Deno.test("it reads in order, with no extra request, where a split cannot help or is not safe", async () => {
  const oneTime = hourly(200).map((row) => ({ ...row, changed_at: "2026-01-01T00:00:00Z" }));
  for (const [rows, retries] of [[hourly(19), 1], [hourly(200), 0], [oneTime.toSorted(inFeedOrder), 1]]) {
    const { client, seen } = recordOf(rows, { retries });
    assert.equal((await list(client)).length, rows.length);
    assert.equal(seen.length, Math.floor(rows.length / 5) + 1);
  }
  const opaque = feedOf(hourly(200), { size: () => 5, retries: 1 });
  assert.deepEqual([(await list(opaque.client)).length, opaque.seen.length], [200, 41]);
});

Deno.test("a record that refuses guesses, or allows few requests at a time, gives the same list", async () => {
  const rows = hourly(500, 1e12);
  const refusals = [
    ({ id }) => rpcResult(id, toolError("no")),
    ...[400, 403, 429, 503].map((code) => () => status(code)),
  ];
  for (const refuse of refusals) {
    for (const isRefused of [isGuess, (_, running) => running > 1, (_, running) => running > 3]) {
      const intercept = (request, running) => isRefused(request, running) && refuse(request);
      const { client, seen } = recordOf(rows, { intercept, turns: () => 3 });
      assert.deepEqual((await onFakeClock(() => list(client))).value, rows.toReversed());
      assert.ok(seen.length <= 170, `${seen.length} requests`);
    }
  }
});

Deno.test("a Retry-After pauses every stretch, also if a guess meets it", async () => {
  for (const meets of [isGuess, ({ n }) => n === 30]) {
    let limitedAt;
    const during = [];
    const intercept = (request) => {
      if (Date.now() > limitedAt + 100 && Date.now() < limitedAt + 5000) during.push(request.n);
      if (limitedAt || !meets(request)) return;
      limitedAt = Date.now();
      return status(429, { "retry-after": "5" });
    };
    const { value } = await onFakeClock(() => list(recordOf(hourly(500), { intercept }).client));
    assert.deepEqual([value.length, limitedAt > 0, during], [500, true, []]);
  }
});

Deno.test("if any page cannot be read there is no list, and no request is left running", async () => {
  const rows = hourly(500);
  for (const broken of [2, 30, 250, 499].map((n) => rows[n])) {
    const intercept = ({ params }) =>
      pageAfter(rows, params.arguments.since, 5).changes.includes(broken) && status(403);
    const record = recordOf(rows, { intercept, turns: ({ n }) => n % 4 });
    fails(await runInProcess(["list", "--json"], { record }), 1, /403/);
    assert.equal(record.load.now, 0);
  }
  const noStatus = rows.with(250, { ...rows[250], status: null });
  await failure(list(recordOf(noStatus).client, { status: ["open"] }), "invalid_reply", /d1250/);

  const stop = new AbortController();
  const { client, seen } = recordOf(rows, { intercept: ({ n }) => void (n === 30 && stop.abort()) });
  await failure(list(client, { signal: stop.signal }), "aborted");
  assert.equal(seen.length, 30);
});

Deno.test("a row that moves behind the last stretch is listed, even if the record's clock is four minutes slow", async () => {
  const now = Date.now();
  const rows = [...hourly(300), at(0, now - 60_000)];
  const [held, moving] = [rows[19], rows[21]];
  // The first stretch waits just before that row, which moves once the other stretches have had time to finish.
  const isHeld = ({ params }) => params.arguments.since === cursorOf(held);
  const { client } = scripted(async (request) => {
    if (isHeld(request)) {
      for (let turn = 0; turn < 500; turn++) await nextTurn();
      rows.splice(rows.indexOf(moving), 1);
      rows.splice(-1, 0, { ...moving, changed_at: new Date(now - 4 * 60_000).toJSON() });
    }
    return answer(request, pageAfter(rows, request.params.arguments.since, 5));
  }, { retries: 1 });
  const listed = await list(client);
  assert.deepEqual([listed, rows.includes(moving)], [rows.toReversed(), false]);
});

Deno.test("a row that moves back from the future during a read is listed, even by a read in order", async () => {
  const now = Date.now();
  const rows = [...hourly(3), ...Array.from({ length: 5 }, (_, n) => at(n, now + (n + 1) * HOUR_MS))];
  function intercept({ n }) {
    if (n === 2) rows.splice(3, 0, { ...rows.pop(), changed_at: new Date(now).toJSON() });
  }
  assert.deepEqual(await list(recordOf(rows, { intercept, retries: 0 }).client), rows.toReversed());
});

Deno.test("while rows move, share a time or lie in the future, and whatever a guess gets, each decision comes once", async () => {
  const anywhere = (rows, n) => cursorOf(rows[n % rows.length]);
  /** What a record may do with a guess. */
  const ways = {
    honest: (page) => page,
    refused: () => undefined,
    empty: (page) => ({ ...page, changes: [], has_more: false }),
    beginning: (_, rows) => pageAfter(rows, "0_", 3),
    anywhere: (_, rows, n) => pageAfter(rows, anywhere(rows, n), 3),
    late: (page, rows) => pageAfter(rows, page.cursor, 3),
    final: (page) => ({ ...page, has_more: false }),
    wrongCursor: (page, rows, n) => ({ ...page, cursor: anywhere(rows, n) }),
  };
  const scenes = fc.record({
    gaps: fc.array(fc.constantFrom(0, 0, 0, 1, 60_000, HOUR_MS, HOUR_MS, HOUR_MS, 3 * HOUR_MS), {
      minLength: 60,
      maxLength: 250,
      size: "max",
    }),
    endsIn: fc.constantFrom(-DAY_MS, -60_000, 10 * HOUR_MS),
    size: fc.integer({ min: 2, max: 6 }),
    /** In a feed with history, many changes belong to one decision. */
    decisions: fc.option(fc.integer({ min: 5, max: 60 }), { freq: 2 }),
    moves: fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 80, size: "max" }),
    recordClock: fc.constantFrom(0, -4 * 60_000, 4 * 60_000),
    turns: fc.array(fc.constantFrom(0, 1, 1, 2, 9), { minLength: 1 }),
    guesses: fc.array(fc.tuple(fc.constantFrom(...Object.keys(ways), "honest", "late"), fc.nat()), {
      minLength: 1,
    }),
    allowedAtOnce: fc.constantFrom(1, 2, 5, 8, 8, 8),
  });
  const met = { guesses: 0, moves: 0, failures: 0 };

  const property = fc.asyncProperty(scenes, async (scene) => {
    const { gaps, endsIn, size, decisions, moves, recordClock, turns, guesses, allowedAtOnce } = scene;
    let ms = Date.now() + endsIn - gaps.reduce((sum, gap) => sum + gap);
    const all = gaps.map((gap, n) =>
      at(1000 + n % (decisions ?? Infinity), ms += gap, { status: n % 3 ? "open" : "dropped" })
    );
    const rows = [...new Map(all.map((row) => [cursorOf(row), row])).values()].sort(inFeedOrder);
    // By decision: its state at the start, and each state that it moves to.
    const states = new Map(rows.map((row) => [row.decision_id, [row]]));
    let clock = Date.now() + recordClock;

    function move(row) {
      const moved = {
        ...row,
        changed_at: new Date(++clock).toJSON(),
        status: row.status === "open" ? "dropped" : "open",
      };
      if (!decisions) rows.splice(rows.indexOf(row), 1);
      rows.push(moved);
      rows.sort(inFeedOrder);
      states.get(row.decision_id).push(moved);
      met.moves++;
    }
    function intercept(request, running) {
      const row = rows[(moves[request.n - 1] ?? NaN) % rows.length];
      if (row) move(row);
      if (running > allowedAtOnce) {
        met.failures++;
        return status(403);
      }
      if (!isGuess(request)) return;
      const [way, n] = guesses[met.guesses++ % guesses.length];
      const page = ways[way](pageAfter(rows, request.params.arguments.since, size), rows, n);
      return page ? answer(request, page) : rpcResult(request.id, toolError("invalid cursor"));
    }
    const { client, load, seen } = recordOf(rows, {
      size,
      intercept,
      turns: ({ n }) => turns[n % turns.length],
    });

    const listed = await list(client);
    assert.deepEqual(listed.map((row) => row.decision_id).sort(), [...states.keys()].sort());
    for (const row of listed) assert.ok(states.get(row.decision_id).map(cursorOf).includes(cursorOf(row)));
    assert.ok(load.most <= 8);
    assert.ok(seen.length <= 8 * rows.length / size + 20, `${seen.length} requests`);

    // With the feed at rest, a filter sees exactly each decision's latest state.
    moves.length = 0;
    const latest = [...new Map(rows.map((row) => [row.decision_id, row])).values()];
    assert.deepEqual(
      (await list(client, { status: ["open"] })).map(cursorOf).sort(),
      latest.filter((row) => row.status === "open").map(cursorOf).sort(),
    );
  });
  await fc.assert(property, { ...SEEDED, numRuns: 200, endOnFailure: true });
  assert.ok(met.guesses > 1000 && met.moves > 1000 && met.failures > 10, JSON.stringify(met));
});

Deno.test("while the first stretch waits, it holds no more than 64 pages", async () => {
  const rows = hourly(3000);
  let requestsMeanwhile;
  const { client, seen } = scripted(async (request) => {
    if (request.params.arguments.since === cursorOf(rows[19])) {
      for (let turn = 0; turn < 500; turn++) await nextTurn();
      requestsMeanwhile = seen.length - 5;
    }
    return answer(request, pageAfter(rows, request.params.arguments.since, 5));
  }, { retries: 1 });
  assert.equal((await list(client)).length, rows.length);
  assert.ok(requestsMeanwhile > 8 && requestsMeanwhile <= 64, `${requestsMeanwhile} requests`);
});

Deno.test("if it gives up on a rate limit after guessing, the hint says how to read in order", async () => {
  for (const [from, hasHint] of [[2, false], [20, true]]) {
    const limited = () =>
      recordOf(hourly(500), { intercept: ({ n }) => n >= from && status(429, { "retry-after": "3000" }) });
    const { stderr } = await runInProcess(["list"], { record: limited() });
    assert.deepEqual([/429/.test(stderr), /--retries 0/.test(stderr)], [true, hasHint]);
    const { hint } = await failure(list(limited().client), "rate_limited");
    assert.equal(/retries set to 0/.test(hint), hasHint);
  }
});

Deno.test("a guess that gets no reply does not hold up the list until its timeout", async () => {
  const rows = hourly(500, 1e12);
  const { client } = scripted(
    (request) =>
      isGuess(request) ? never() : answer(request, pageAfter(rows, request.params.arguments.since, 5)),
    { retries: 1 },
  );
  const { value, seconds } = await onFakeClock(() => list(client));
  assert.deepEqual([value, seconds < 25], [rows.toReversed(), true], `${seconds} s`);
});

Deno.test("what is safely past goes by the record's clock, however far ahead this machine's is", async () => {
  const recordNow = Date.now() - 30 * DAY_MS;
  const rows = [-9, -8, 1, 2, 3].map((hours, n) => at(n, recordNow + hours * HOUR_MS));
  const { client } = datedFeedOf(rows, {
    size: 2,
    date: () => httpDate(recordNow),
    // The last row moves to the present, which the reader has passed.
    intercept: ({ n }) =>
      void (n === 3 && rows.splice(2, 0, { ...rows.pop(), changed_at: new Date(recordNow).toJSON() })),
  });
  assert.deepEqual(await list(client), rows.toReversed());
});
