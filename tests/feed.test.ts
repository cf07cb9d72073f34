import assert from "node:assert/strict";
import { waitAfterFailure } from "../lib/feed/watch.ts";
import { drain, watch } from "../mod.ts";
import { changeOf, changesUpTo, feedOf } from "./support/feeds.ts";
import { answer, failure, scripted, status } from "./support/scripted.ts";

Deno.test("drain fetches a page only when it is asked for, 200 at a time, through a full last page", async () => {
  const { client, seen } = feedOf(changesUpTo(400));
  const pages = drain(client, { since: "0_" });
  assert.equal(seen.length, 0);
  const progress = [];
  for await (const { changes, cursor } of pages) progress.push([changes.length, cursor, seen.length]);
  assert.deepEqual(progress, [[200, "200_", 1], [200, "400_", 2], [0, "400_", 3]]);
  assert.deepEqual(seen[0].params.arguments, { since: "0_", limit: 200 });
});

Deno.test("a cursor that stays, comes round again or goes back is an error, and its page is not given", async () => {
  const feeds = [
    [() => ({ changes: [changeOf(1)], cursor: "0_", has_more: false }), 0],
    [() => ({ changes: [], cursor: "0_", has_more: true }), 0],
    [(n) => ({ changes: [changeOf(n)], cursor: `${n % 64}_`, has_more: true }), 63],
    [
      (n) =>
        n === 1
          ? { changes: [changeOf(1)], cursor: "1_", has_more: true }
          : { changes: [], cursor: "0_", has_more: false },
      1,
    ],
  ];
  for (const [pageAt, good] of feeds) {
    for (const read of [drain, watch]) {
      let pages = 0;
      await failure(
        async () => {
          for await (
            const _ of read(scripted((request) => answer(request, pageAt(request.n))).client, { since: "0_" })
          ) pages++;
        },
        "stuck_cursor",
        /cursor/,
      );
      assert.equal(pages, good);
    }
  }
});

Deno.test("options that would silently skip changes are refused", async () => {
  const { client, seen } = feedOf([changeOf(0, { status: undefined })]);
  for (
    const options of [{ cursor: "0_" }, { since: "" }, { status: [] }, { status: ["droped"] }, {
      status: "dropped",
    }, "0_"]
  ) {
    for (const read of [drain, watch]) await failure(read(client, options).next(), "invalid_argument");
  }
  await failure(watch(client, { intervalMs: 99 }).next(), "invalid_argument", /intervalMs/);
  assert.equal(seen.length, 0);
  await failure(drain(client, { since: "0_", status: ["dropped"] }).next(), "invalid_reply", /field status/);
});

Deno.test("watch fails before its first page, and after it rides out all but a refused token", async () => {
  await failure(watch(scripted(() => status(503)).client).next(), "http_error");

  const changes = [];
  const faults = [undefined, undefined, status(503), status(200, {}, "not JSON"), undefined, status(403)];
  const { client } = feedOf(changes, { intercept: ({ n }) => faults[n - 1] });
  const heard = [];
  const onRetry = ({ code }, waitMs) => heard.push([code, waitMs, changes.push(changeOf(changes.length))]);
  const pages = watch(client, { intervalMs: 100, onRetry });
  assert.deepEqual((await pages.next()).value.changes, []);
  assert.deepEqual((await pages.next()).value.changes, changesUpTo(2));
  assert.deepEqual(heard, [["http_error", 100, 1], ["invalid_reply", 200, 2]]);
  await failure(pages.next(), "forbidden");
});

Deno.test("watch backs off to a minute, or as long as Retry-After asks up to an hour", () => {
  const wait = (retryAfterMs, failures) =>
    waitAfterFailure({ retryAfterMs }, { intervalMs: 15_000, failures });
  assert.deepEqual([wait(0, 0), wait(0, 1), wait(0, 5000), wait(90_000, 0), wait(1e13, 0)], [
    15_000,
    30_000,
    60_000,
    90_000,
    3_600_000,
  ]);
});

Deno.test("an abort ends watch's wait", async () => {
  const stop = new AbortController();
  const pages = watch(feedOf([]).client, { intervalMs: 3_600_000, signal: stop.signal });
  await pages.next();
  const waiting = pages.next();
  stop.abort();
  await failure(waiting, "aborted");
});
