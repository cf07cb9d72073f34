import assert from "node:assert/strict";
import { unavailable } from "../lib/testing/ledger.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { drain, verify, watch } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { rateLimiter } from "../scripts/load/rate_limiter.ts";
import { onFakeClock } from "./support/clock.ts";
import { at, feedOf } from "./support/feeds.ts";
import { exits, until } from "./support/process.ts";
import { found, identity, pinOf, toLines } from "./support/samples.ts";
import { answer, failure, never, scripted, status } from "./support/scripted.ts";

const pinsUpTo = (length, prefix = "q") => Array.from({ length }, (_, n) => pinOf(`${prefix}${n}`));
const statesOf = (checks) => [...new Set(checks.map((check) => check.error?.code ?? check.state))];
const behind = (limit, options = {}) =>
  scripted((request) => limit(request) ?? answer(request, found), { retries: 2, ...options });

Deno.test("behind a rate limit every pin stands, with few wasted requests", async () => {
  for (const saysWhen of [true, false]) {
    const { client, seen } = behind(rateLimiter({ perSecond: 10, saysWhen }));
    const { value } = await onFakeClock(() => verify(client, pinsUpTo(100)));
    assert.deepEqual(statesOf(value), ["stands"]);
    assert.ok(seen.length > 100 && seen.length <= 150, `${seen.length} requests`);
  }
});

Deno.test("twenty jobs that share a limit all pass", async () => {
  for (const saysWhen of [true, false]) {
    const limit = rateLimiter({ perSecond: 10, saysWhen });
    const jobs = () => Array.from({ length: 20 }, () => verify(behind(limit).client, pinsUpTo(50)));
    assert.deepEqual(statesOf((await onFakeClock(() => Promise.all(jobs()))).value.flat()), ["stands"]);
  }
});

Deno.test("a Retry-After pauses every call, even past the timeout, and is announced", async () => {
  const sentAt = [];
  const record = behind((
    { n },
  ) => (sentAt.push(Date.now()), n <= 8 ? status(429, { "retry-after": "60" }) : undefined));
  const { value } = await onFakeClock(() =>
    runInProcess(["verify"], { record, stdin: toLines(pinsUpTo(30)) })
  );
  assert.match(exits(value, 0).stderr, /^[^\n]*429\. Trying again in 60 s\n$/);
  assert.ok(sentAt[8] - sentAt[0] >= 60_000 && sentAt.length === 38);
});

Deno.test("it gives up after two minutes with no success, on a longer Retry-After, and with no retries", async () => {
  const limits = [[{}, 2, 120, 140], [{ "retry-after": "121" }, 2, 0, 1], [{ "retry-after": "1" }, 0, 0, 1]];
  for (const [headers, retries, least, most] of limits) {
    const { client, seen } = behind(() => status(429, headers), { retries });
    const { value, seconds } = await onFakeClock(() => verify(client, pinsUpTo(1000)));
    assert.deepEqual([statesOf(value), value.length], [["rate_limited"], 1000]);
    assert.ok(
      seconds >= least && seconds <= most && seen.length < 100,
      `${seconds} s, ${seen.length} requests`,
    );
  }
});

Deno.test("a failure that no call can escape stops at once, and an outage after 8 calls in a row", async () => {
  const faults = [
    [() => status(401), "unauthorized", 1],
    [() => status(403), "forbidden", 1],
    [() => Promise.reject(new Error("invalid peer certificate")), "certificate", 1],
    [() => status(503), "http_error", 8],
    [() => status(302, { location: "/login" }), "redirect", 8],
    [() => Promise.reject(new Error("reset")), "network", 8],
    [(request) => answer(request, unavailable()), "record_unavailable", 8],
    [({ id }) => rpcResult(id, toolError("no")), "tool_error", 20],
  ];
  for (const [fault, code, requests] of faults) {
    const { client, seen } = scripted(fault);
    assert.deepEqual([statesOf(await verify(client, pinsUpTo(20), { concurrency: 1 })), seen.length], [
      [code],
      requests,
    ]);
  }
  // Any reply from the record, even its own error, shows that it is not down.
  for (const reply of [(request) => answer(request, found), ({ id }) => rpcResult(id, toolError("no"))]) {
    const { client, seen } = scripted((request) => request.n % 8 ? status(503) : reply(request));
    await verify(client, pinsUpTo(40), { concurrency: 1 });
    assert.equal(seen.length, 40);
  }
});

Deno.test("a stalled endpoint costs one timeout, and its cause is printed once", async () => {
  const scene = { record: scripted(never), stdin: toLines(pinsUpTo(1000)) };
  const { value, seconds } = await onFakeClock(() => runInProcess(["verify"], scene));
  const { stdout, stderr } = exits(value, 1);
  assert.deepEqual([(stdout + stderr).match(/timed out/g).length, Math.round(seconds)], [1, 30]);
  assert.match(stderr, /1,?000 not checked/);
});

Deno.test("drain waits for a rate limit too", async () => {
  const intercept = ({ n }) => n > 1 && n < 8 && status(429, { "retry-after": "15" });
  const changes = Array.from({ length: 450 }, (_, n) => at(n, n));
  const record = feedOf(changes, { intercept, retries: 2 });
  const { value } = await onFakeClock(() => Array.fromAsync(drain(record.client, { since: "0_" })));
  assert.deepEqual(value.flatMap((page) => page.changes), changes);
});

Deno.test("a client has 64 requests in flight at most, and a waiting call can be cancelled", async () => {
  const waiting = [];
  const { client, seen } = scripted((request) =>
    new Promise((resolve) => waiting.push(() => resolve(answer(request, identity))))
  );
  const calls = Array.from({ length: 100 }, () => client.whoami());
  const stop = new AbortController();
  const cancelled = client.whoami({ signal: stop.signal });
  stop.abort();
  await failure(cancelled, "aborted");
  for (let ended = 0; ended < 100; ended++) {
    await until(() => seen.length >= Math.min(100, 64 + ended));
    assert.equal(seen.length, Math.min(100, 64 + ended));
    waiting.pop()();
  }
  assert.equal((await Promise.all(calls)).length, seen.length);
});

Deno.test("closing the client ends a sleeping watch, and a paused verify", async () => {
  const { client } = feedOf([]);
  const pages = watch(client, { intervalMs: 3_600_000 });
  await pages.next();
  const sleeping = failure(pages.next(), "aborted", /closed/);
  await client.close();
  await sleeping;

  const limited = behind(() => status(429, { "retry-after": "100" })).client;
  await failure(verify(limited, pinsUpTo(3), { onRetry: () => limited.close() }), "aborted", /closed/);
});

Deno.test("a long verify shows its progress, on a terminal only", async () => {
  const slow = (request) => new Promise((resolve) => setTimeout(resolve, 200, answer(request, found)));
  const stderrOf = async (terminals) =>
    (await runInProcess(["verify"], { record: scripted(slow), stdin: toLines(pinsUpTo(9)), terminals }))
      .stderr;
  assert.match(await stderrOf(["stderr"]), /^\rChecked 1 of 9\b[^]*\r +\r$/);
  assert.equal(await stderrOf([]), "");
});

Deno.test("an outage whose text differs each time is still reported once", async () => {
  const record = scripted(({ n }) => status(503, {}, `Request ${n} failed`));
  const { stdout, stderr } = await runInProcess(["verify", "--retries", "0"], {
    record,
    stdin: toLines(pinsUpTo(30)),
  });
  assert.equal((stdout + stderr).match(/HTTP 503/g).length, 1);
});

Deno.test("a longer Retry-After for a call that was already in flight is announced too", async () => {
  const record = behind(({ n }) => n <= 2 ? status(429, { "retry-after": n === 1 ? "1" : "8" }) : undefined);
  const { value } = await onFakeClock(() =>
    runInProcess(["verify"], { record, stdin: toLines(pinsUpTo(2)) })
  );
  assert.match(exits(value, 0).stderr, /Trying again in 8 s/);
});
