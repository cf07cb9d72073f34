import * as fc from "fast-check";
import assert from "node:assert/strict";
import { mock } from "node:test";
import { findCursorBefore } from "../lib/feed/seek.ts";
import { DAY_MS, parseTime, parseTimestamp } from "../lib/schemas/time.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { drain, list, watch } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import {
  at,
  changeOf,
  changesIn,
  cursorOf,
  feedOf,
  listOverMcp,
  timedFeedOf,
  timedPage,
} from "./support/feeds.ts";
import { folderWith } from "./support/folder.ts";
import { exits, fails } from "./support/process.ts";
import { jsonLines, SEEDED } from "./support/samples.ts";
import { answer, failure, scripted, status } from "./support/scripted.ts";

/** `old` changes of a month ago, then `recent` ones of yesterday. */
const feedWith = (old, recent) =>
  Array.from({ length: old + recent }, (_, n) => at(n, Date.now() - (n < old ? 30 : 1) * DAY_MS));

/** A change every `gapMs` for so many days, up to now. */
const steadyFeed = (days, gapMs) =>
  Array.from(
    { length: days * DAY_MS / gapMs },
    (_, n) => at(n, Date.now() - days * DAY_MS + (n + 0.5) * gapMs),
  );
const since = (time, rows) => rows.filter((row) => Date.parse(row.changed_at) >= time);

Deno.test("a time is a duration or ISO, and UTC where it has no zone", () => {
  for (const [text, ms] of [["90m", 5_400_000], ["24h", DAY_MS], [" 7D ", 7 * DAY_MS], ["2w", 14 * DAY_MS]]) {
    const [before, parsed, after] = [Date.now(), parseTime(text), Date.now()];
    assert.ok(before - ms <= parsed && parsed <= after - ms, text);
  }
  const spellings = [
    "2028-02-29",
    "2028-02-29T00:00",
    "2028-02-29 00:00:00",
    "2028-02-29t00:00:00.000z",
    "2028-02-29T09:00+09:00",
    "2028-02-28T18:30:00-0530",
    "2028-02-29T01:00+01",
  ];
  for (const text of spellings) assert.equal(parseTime(text), Date.UTC(2028, 1, 29), text);
  const refused = [
    "",
    "7",
    "1M",
    "1y",
    "-7d",
    "1.5h",
    "03/04/2026",
    "2026-02-29",
    "2026-13-01",
    "2026-3-4",
    "2026-03-04T25:00",
    "2026-03-04T10:00+99:00",
    "2026",
    "now",
    "yesterday",
  ];
  for (const text of refused) assert.equal(parseTime(text), undefined, text);
});

Deno.test("a change's time is read as PostgreSQL may spell it, to the microsecond", () => {
  const spellings = [
    "2026-03-04T09:30:00.250Z",
    "2026-03-04 09:30:00.25+00",
    "2026-03-04 10:30:00.25 +0100 CET",
    "2026-03-04T09:30:00.250000+00",
    "2026-03-04 09:30:00.25",
    "2026-03-04 04:30:00.25-05",
    "2026-03-04 15:00:00.25+05:30",
    "2026-03-04 09:30:00.25 UTC",
  ];
  for (const text of spellings) assert.equal(parseTimestamp(text), Date.UTC(2026, 2, 4, 9, 30, 0, 250), text);
  assert.ok(parseTimestamp("2026-03-04 09:30:00.250001+00") > parseTimestamp(spellings[0]));
  for (const text of ["", "infinity", "03/04/2026", "week 1"]) assert.equal(parseTimestamp(text), NaN, text);
});

Deno.test("last week costs its own pages and a few requests, however long the feed and whatever came before", async () => {
  const time = Date.now() - 7 * DAY_MS;
  const tenYears = steadyFeed(3650, DAY_MS / 4);
  const quietFor = (days) =>
    tenYears.filter(({ changed_at }) => {
      const age = time - Date.parse(changed_at);
      return age <= 0 || age > days * DAY_MS;
    });
  const asPostgres = (row) => ({
    ...row,
    changed_at: row.changed_at.replace("T", " ").replace("Z", "987+00"),
  });
  const feeds = [[steadyFeed(60, DAY_MS / 100), 6], [tenYears, 6], [tenYears.map(asPostgres), 6], [
    quietFor(2),
    16,
  ], [quietFor(200), 16]];
  for (const [rows, extra] of feeds) {
    const record = timedFeedOf(rows);
    const { stdout } = await runInProcess(["drain", "--after", new Date(time).toJSON()], { record });
    const week = since(time, rows);
    assert.deepEqual(changesIn(stdout), week);
    assert.equal(jsonLines(stdout)[0].cursor, cursorOf(rows.at(-week.length - 1)));
    assert.ok(record.seen.length <= Math.ceil(week.length / 200) + extra, `${record.seen.length} requests`);
  }
});

Deno.test("for any feed, time and answer to a guess, the search gives what a full read gives, with the record's cursors", async () => {
  const START = Date.UTC(1975, 0, 1);
  const gaps = fc.array(fc.constantFrom(0, 0, 1, 3_600_000, DAY_MS, 3 * DAY_MS, 400 * DAY_MS), {
    maxLength: 40,
    size: "max",
  });
  const anywhere = (rows, n) => ({
    since: rows.length ? cursorOf(rows[n % rows.length]) : "0_",
    limit: 1 + n % 3,
  });
  const answersToGuess = {
    honest: (request, rows) => answer(request, timedPage(rows, request.params.arguments)),
    refused: ({ id }) => rpcResult(id, toolError("invalid cursor")),
    outage: () => status(500),
    malformed: (request) => answer(request, {}),
    empty: (request) =>
      answer(request, { changes: [], cursor: request.params.arguments.since, has_more: false }),
    head: (request, rows) => answer(request, timedPage(rows, {})),
    beginning: (request, rows) => answer(request, timedPage(rows, { since: "0_", limit: 1 })),
    anywhere: (request, rows, n) => answer(request, timedPage(rows, anywhere(rows, n))),
    echo: (request, rows) =>
      answer(request, {
        ...timedPage(rows, request.params.arguments),
        cursor: request.params.arguments.since,
      }),
  };
  const scenes = fc.record({
    gaps,
    pick: fc.nat(),
    offset: fc.constantFrom(-DAY_MS, -1, 0, 1, 2 * DAY_MS),
    start: fc.option(fc.nat()),
    pageSize: fc.integer({ min: 1, max: 4 }),
    keepsHistory: fc.boolean(),
    moves: fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 12 }),
    guesses: fc.array(
      fc.tuple(fc.constantFrom(...Object.keys(answersToGuess), "honest", "anywhere"), fc.nat()),
      { minLength: 1 },
    ),
  });
  const met = { guesses: 0, moves: 0 };

  const property = fc.asyncProperty(
    scenes,
    async ({ gaps, pick, offset, start, pageSize, keepsHistory, moves, guesses }) => {
      let ms = START;
      const rows = gaps.map((gap, n) => at(100 + n, ms += gap));
      const rowAt = (n) => rows[n % rows.length];
      const time = Date.parse(rowAt(pick)?.changed_at ?? "1975-01-01") + offset;
      const from = start === null || !rows.length ? "0_" : cursorOf(rowAt(start));
      const given = new Set([from]);
      // A row moves to the present, which is later than every row and than the time.
      ms = Math.max(ms, time);
      const { client } = scripted((request) => {
        const { since, limit } = request.params.arguments;
        const moved = rowAt(moves[request.n - 1] ?? NaN);
        if (moved) {
          if (!keepsHistory) rows.splice(rows.indexOf(moved), 1);
          rows.push({ ...moved, changed_at: new Date(++ms).toJSON() });
          met.moves++;
        }
        for (const row of rows) given.add(cursorOf(row));
        if (given.has(since)) {
          const page = timedPage(rows, { since, limit: Math.min(limit, pageSize) });
          return answer(request, page);
        }
        const [way, n] = guesses[met.guesses++ % guesses.length];
        return answersToGuess[way](request, rows, n);
      });

      const pages = await Array.fromAsync(drain(client, { since: from, after: new Date(time) }));
      const read = pages.flatMap((page) => page.changes);
      const full = since(time, timedPage(rows, { since: from, limit: Infinity }).changes);
      // A full read too may see a row in an earlier state, before it moved.
      assert.deepEqual(read.filter((change) => rows.some((row) => cursorOf(row) === cursorOf(change))), full);
      assert.deepEqual(since(time, read), read);
      assert.ok(pages.every(({ cursor }) => given.has(cursor)), "a made-up cursor was returned");
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 1000 });
  assert.ok(met.guesses > 500 && met.moves > 500, JSON.stringify(met));
});

Deno.test("nothing is guessed for cursors of another form, and an abort ends a guess", async () => {
  const rows = steadyFeed(100, DAY_MS / 10);
  const opaque = feedOf(rows);
  const progress = [];
  assert.equal(
    (await list(opaque.client, { after: "7d", onProgress: (read) => progress.push(read) })).length,
    70,
  );
  assert.deepEqual(progress.slice(0, 2), [200, 400]);
  assert.ok(opaque.seen.every(({ params }) => parseInt(params.arguments.since) <= rows.length));

  const stop = new AbortController();
  const { client, seen } = timedFeedOf(rows, { intercept: ({ n }) => void (n === 2 && stop.abort()) });
  await failure(watch(client, { after: "7d", signal: stop.signal }).next(), "aborted");
  assert.equal(seen.length, 2);
});

Deno.test("the search ends at the record's own cursor just before the time, whatever the page size", async () => {
  const seconds = fc.array(fc.nat(9), { maxLength: 30, size: "max" }).map((drawn) => drawn.sort());
  const property = fc.asyncProperty(
    seconds,
    fc.nat(10),
    fc.integer({ min: 1, max: 9 }),
    async (seconds, second, size) => {
      const { client } = feedOf(seconds.map((second, n) => at(n, second * 1000)), { size: () => size });
      assert.deepEqual(
        await findCursorBefore(client.listDecisionChanges, { time: second * 1000, since: "0_" }),
        `${seconds.filter((other) => other < second).length}_`,
      );
    },
  );
  await fc.assert(property, SEEDED);
});

Deno.test("a feed that does not advance or ignores the limit fails the search, and does not loop", async () => {
  const pages = [{ changes: [at(0, 0)], cursor: "0_", has_more: true }, {
    changes: [at(0, 0), at(1, 9)],
    cursor: "2_",
    has_more: false,
  }];
  for (const [index, code] of ["stuck_cursor", "invalid_reply"].entries()) {
    const { client } = scripted((request) => answer(request, pages[index]));
    await failure(findCursorBefore(client.listDecisionChanges, { time: 5, since: "0_" }), code);
  }
});

Deno.test("drain and mirror open the log with that cursor", async () => {
  const changes = feedWith(450, 3);
  using folder = folderWith();
  exits(await folder.run(["mirror", "log", "--after", "7d"], { record: feedOf(changes) }), 0);
  const { stdout } = await runInProcess(["drain", "--after", "7d", "--since", "400_"], {
    record: feedOf(changes),
  });
  assert.deepEqual([jsonLines(stdout)[0].cursor, changesIn(stdout), folder.read("log")], [
    "450_",
    changes.slice(450),
    stdout,
  ]);
});

Deno.test("over MCP, after starts at that time, and paging on with it gives each change once", async () => {
  const changes = feedWith(4894, 106);
  const record = feedOf(changes);
  const pages = [];
  for (let page = { cursor: " ", has_more: true }; page.has_more; pages.push(page.changes)) {
    page = (await listOverMcp({ after: "7d", since: page.cursor }, record)).structuredContent;
  }
  assert.deepEqual([pages.flat(), pages.length], [changes.slice(4894), 3]);
  for (
    const [args, says] of [[{ after: "7d", since: "now" }, /"now" cannot/], [{ after: "03/04/2026" }, /7d/], [
      {
        after: "",
        since: "",
      },
      /since is empty/,
    ]]
  ) {
    const { isError, content } = await listOverMcp(args, record);
    assert.deepEqual([isError, says.test(content[0].text)], [true, true]);
  }
});

Deno.test("over MCP, a search that takes 20 seconds returns the cursor that it reached", async () => {
  mock.timers.enable({ apis: ["Date"], now: Date.now() });
  try {
    const record = feedOf(feedWith(2000, 1), { intercept: () => void mock.timers.tick(7000) });
    assert.deepEqual((await listOverMcp({ after: "7d" }, record)).structuredContent, {
      changes: [],
      cursor: "600_",
      has_more: true,
      after: new Date(Date.now() - 21_000 - 7 * DAY_MS).toISOString(),
    });
  } finally {
    mock.timers.reset();
  }
});

Deno.test("when the endpoint refuses a cursor that reads as a time, the hint names --after", async () => {
  const record = feedOf([], {
    intercept: ({ id, params }) => params.arguments.since && rpcResult(id, toolError("invalid cursor")),
  });
  for (const command of ["drain", "watch", "list_decision_changes"]) {
    for (const since of ["7d", "2026-03-04", "03/04/2026", "yesterday"]) {
      fails(await runInProcess([command, "--since", since], { record }), 1, /not a time\. Use --after/);
    }
  }
  assert.doesNotMatch((await runInProcess(["drain", "--since", "17_d9"], { record })).stderr, /not a time/);
});

Deno.test("a change whose time cannot be read is not skipped", async () => {
  const changes = [at(0, 0), changeOf(1, { changed_at: "unknown" })];
  assert.deepEqual(
    (await listOverMcp({ after: "7d" }, feedOf(changes))).structuredContent.changes,
    changes.slice(1),
  );
});

Deno.test("over MCP, a search that meets a rate limit keeps its progress, and fails only if it has made none", async () => {
  const record = feedOf(feedWith(2000, 1), {
    intercept: ({ n }) => n > 2 && status(429, { "retry-after": "60" }),
  });
  const { changes, cursor, has_more } = (await listOverMcp({ after: "7d" }, record)).structuredContent;
  assert.deepEqual([changes, cursor, has_more], [[], "400_", true]);
  assert.ok((await listOverMcp({ after: "7d", since: "400_" }, record)).isError);
});

Deno.test("a guess that is rate-limited is given up, and not waited for", async () => {
  const rows = steadyFeed(500, DAY_MS);
  const intercept = ({ params }) => /^[1-9]\d*_$/.test(params.arguments.since) && status(429);
  const args = ["drain", "--after", "7d", "--retries", "1"];
  const { stdout, stderr } = exits(await runInProcess(args, { record: timedFeedOf(rows, { intercept }) }), 0);
  assert.deepEqual([changesIn(stdout), stderr], [rows.slice(-7), ""]);
});

Deno.test("over MCP, blanks beside a filter count as omitted", async () => {
  const rows = feedWith(2, 1);
  for (const args of [{ since: "", after: "", status: ["open"] }, { since: "0_", status: [""] }]) {
    assert.deepEqual((await listOverMcp(args, timedFeedOf(rows))).structuredContent.changes, rows);
  }
  assert.ok((await listOverMcp({ since: "", status: [""], owner: " " }, timedFeedOf(rows))).isError);
});
