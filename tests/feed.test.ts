import assert from "node:assert/strict";
import { waitAfterFailure } from "../lib/feed/watch.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { drain, watch } from "../mod.ts";
import { onFakeClock } from "./support/clock.ts";
import { at, changeOf, changesUpTo, feedOf } from "./support/feeds.ts";
import { takesAtLeast } from "./support/process.ts";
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

Deno.test("a cursor that stays or comes round again is an error, and its page is not given", async () => {
  const feeds = [
    [() => ({ changes: [changeOf(1)], cursor: "0_", has_more: false }), 0, "stuck_cursor"],
    [() => ({ changes: [], cursor: "0_", has_more: true }), 0, "invalid_reply"],
    [(n) => ({ changes: [changeOf(n)], cursor: `${n % 65}_`, has_more: true }), 64, "stuck_cursor"],
  ];
  for (const [pageAt, good, code] of feeds) {
    for (const read of [drain, watch]) {
      const { client } = scripted((request) => answer(request, pageAt(request.n)));
      let pages = 0;
      await failure(
        async () => {
          for await (const _ of read(client, { since: "0_" })) pages++;
        },
        code,
        /cursor/,
      );
      assert.equal(pages, good);
    }
  }
});

Deno.test("older cursors are forgotten, so that memory does not grow", async () => {
  const { client } = scripted((request) =>
    answer(request, {
      changes: [changeOf(request.n)],
      cursor: `${request.n % 66}_`,
      has_more: request.n < 200,
    })
  );
  assert.equal((await Array.fromAsync(drain(client, { since: "0_" }))).length, 200);
});

Deno.test("an empty last page cannot move the cursor", async () => {
  const { client } = scripted((request) => answer(request, { changes: [], cursor: "9_", has_more: false }));
  assert.equal((await drain(client, { since: "1_" }).next()).value.cursor, "1_");
});

Deno.test("a page past the size limit is asked for again in smaller ones", async () => {
  const tooLarge = () => status(200, { "content-length": `${2 ** 30}` }, "{}");
  const { client } = feedOf(changesUpTo(3), {
    intercept: ({ params }) => params.arguments.limit > 20 && tooLarge(),
  });
  assert.deepEqual((await drain(client, { since: "0_" }).next()).value.changes, changesUpTo(3));
  await failure(drain(scripted(tooLarge).client).next(), "too_large");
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
  // Two intervals, then the waits after two failures.
  await takesAtLeast(500, async () => assert.deepEqual((await pages.next()).value.changes, changesUpTo(2)));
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

Deno.test("only five rejections in a row count as an expired cursor", async () => {
  const faults = ["reject", "reject", "reject", "reject", "outage", "reject"];
  const changes = [];
  const intercept = ({ id, n }) => {
    if (n === 2) changes.push(at(0, Date.now()));
    return faults[n - 2] && (faults[n - 2] === "outage" ? status(503) : rpcResult(id, toolError("no")));
  };
  const pages = watch(feedOf(changes, { intercept }).client, { since: "0_", intervalMs: 100 });
  const { value } = await onFakeClock(() => pages.next().then(() => pages.next()));
  assert.deepEqual(value.value.changes, changes);
});
