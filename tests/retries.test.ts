import assert from "node:assert/strict";
import { retryAfterMs } from "../lib/client/http/retry_after.ts";
import { backoffMs } from "../lib/client/retry.ts";
import { unavailable } from "../lib/testing/ledger.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { takesAtLeast, until } from "./support/process.ts";
import { found } from "./support/samples.ts";
import { answer, failure, never, scripted, status, streamed } from "./support/scripted.ts";

const onceThenFound = (fault) =>
  scripted((request) => request.n === 1 ? fault(request) : answer(request, found), { retries: 1 });

Deno.test("transient errors are retried", async () => {
  const faults = [
    ...[408, 429, 500, 503].map((code) => () => status(code)),
    () => Promise.reject(new TypeError("reset")),
    () => streamed([": cut\n\n"]),
    (request) => answer(request, unavailable()),
  ];
  await Promise.all(
    faults.map(async (fault) =>
      assert.deepEqual(await onceThenFound(fault).client.queryDecision("q"), found)
    ),
  );
});

Deno.test("other errors are not", async () => {
  const faults = [
    ...[401, 403, 404, 422].map((code) => () => status(code)),
    () => Promise.reject(new TypeError("invalid peer certificate")),
    ({ id }) => rpcResult(id, toolError("no")),
  ];
  for (const fault of faults) {
    await assert.rejects(onceThenFound(fault).client.queryDecision("q"), { retryable: false });
  }
});

Deno.test("the default is two retries, and a record that stays unavailable is still a result", async () => {
  const { client, seen } = scripted((request) => answer(request, unavailable()), { retries: undefined });
  assert.deepEqual(await client.queryDecision("q"), unavailable());
  assert.equal(seen.length, 3);
});

Deno.test("the wait is 250 to 500 ms, and doubles", () => {
  for (const [retried, least] of [[0, 250], [1, 500], [2, 1000]]) {
    const waits = Array.from({ length: 100 }, () => backoffMs(retried));
    assert.ok(waits.every((wait) => wait >= least && wait <= 2 * least) && new Set(waits).size > 1);
  }
});

Deno.test("the back-off, or a longer Retry-After, is waited out", async () => {
  await takesAtLeast(
    250,
    () => onceThenFound(() => status(503, { "retry-after": "0" })).client.queryDecision("q"),
  );
  await takesAtLeast(
    1000,
    () => onceThenFound(() => status(429, { "retry-after": "1" })).client.queryDecision("q"),
  );
});

Deno.test("Retry-After is read as seconds or as a date on the endpoint's clock", () => {
  const date = "Sun, 06 Nov 1994 08:49:37 GMT";
  const values = [
    ["2", 2000],
    ["Sun, 06 Nov 1994 08:49:40 GMT", 3000],
    ["Sunday, 06-Nov-94 08:49:40 GMT", 3000],
    ["Sun Nov  6 08:49:40 1994", 3000],
    ["Sun, 06 Nov 1994 08:00:00 GMT", 0],
    ["-1", undefined],
    ["soon 2099", undefined],
  ];
  for (const [value, ms] of values) {
    assert.equal(retryAfterMs(new Headers({ date, "retry-after": value })), ms, value);
  }
});

Deno.test("a Retry-After that does not fit the timeout fails at once, with the wait", async () => {
  const { client, seen } = onceThenFound(() => status(429, { "retry-after": "9999999999" }));
  const error = await failure(client.whoami(), "rate_limited", /9999999999 s/);
  assert.deepEqual([error.status, error.retryable, error.retryAfterMs, seen.length], [
    429,
    true,
    9999999999000,
    1,
  ]);
});

Deno.test("the timeout ends a stalled request or body, even where fetch ignores the signal", async () => {
  for (const stall of [never, () => streamed([": wait\n\n"], { staysOpen: true })]) {
    const { client, seen } = scripted(stall, { timeoutMs: 20, retries: 2 });
    await failure(client.whoami(), "timeout", /0\.02 s/);
    assert.deepEqual([seen.length, seen[0].init.signal.aborted], [1, true]);
  }
});

Deno.test("a refusal whose body stalls is still reported as that refusal", async () => {
  const { client } = scripted(() => new Response(new ReadableStream(), { status: 401 }));
  await failure(client.whoami(), "unauthorized");
});

Deno.test("the caller's signal ends a request or a wait, and one that is spent sends nothing", async () => {
  for (const fault of [never, () => status(503, { "retry-after": "20" })]) {
    const { client, seen } = onceThenFound(fault);
    const caller = new AbortController();
    const call = client.queryDecision("q", { signal: caller.signal });
    await until(() => seen.length);
    caller.abort("enough");
    assert.equal((await failure(call, "aborted")).cause, "enough");
    await failure(client.whoami({ signal: caller.signal }), "aborted");
    assert.equal(seen.length, 1);
  }
});

Deno.test("closing ends the calls under way, and refuses later ones", async () => {
  const { client } = scripted(never);
  const ended = failure(client.whoami(), "aborted", /closed/);
  await client.close();
  await ended;
  await failure(client.whoami(), "aborted", /closed/);
});
