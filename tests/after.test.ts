import * as fc from "fast-check";
import assert from "node:assert/strict";
import { mock } from "node:test";
import { findCursorBefore } from "../lib/feed/seek.ts";
import { parseTime } from "../lib/support/time.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { runInProcess } from "../tooling/in_process.ts";
import { changeOf, changesIn, feedOf } from "./support/feeds.ts";
import { folderWith } from "./support/folder.ts";
import { exits, fails } from "./support/process.ts";
import { jsonLines, SEEDED, toLines } from "./support/samples.ts";
import { answer, failure, scripted, status } from "./support/scripted.ts";

const DAY_MS = 86_400_000;
const at = (n, ms) => changeOf(n, { changed_at: new Date(ms).toISOString() });
/** `old` changes of a month ago, then `recent` ones of yesterday. */
const feedWith = (old, recent) =>
  Array.from({ length: old + recent }, (_, n) => at(n, Date.now() - (n < old ? 30 : 1) * DAY_MS));

async function overMcp(args, record) {
  const params = { name: "list_decision_changes", arguments: args };
  const stdin = toLines([{ jsonrpc: "2.0", id: 1, method: "tools/call", params }]);
  return JSON.parse((await runInProcess(["mcp"], { record, stdin })).stdout).result;
}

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
        {
          cursor: `${seconds.filter((other) => other < second).length}_`,
          isReached: true,
        },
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
    page = (await overMcp({ after: "7d", since: page.cursor }, record)).structuredContent;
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
    const { isError, content } = await overMcp(args, record);
    assert.deepEqual([isError, says.test(content[0].text)], [true, true]);
  }
});

Deno.test("over MCP, a search that takes 20 seconds returns the cursor that it reached", async () => {
  mock.timers.enable({ apis: ["Date"], now: Date.now() });
  try {
    const record = feedOf(feedWith(2000, 1), { intercept: () => void mock.timers.tick(7000) });
    assert.deepEqual((await overMcp({ after: "7d" }, record)).structuredContent, {
      changes: [],
      cursor: "600_",
      has_more: true,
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
    (await overMcp({ after: "7d" }, feedOf(changes))).structuredContent.changes,
    changes.slice(1),
  );
});

Deno.test("over MCP, a search that meets a rate limit keeps its progress, and fails only if it has made none", async () => {
  const record = feedOf(feedWith(2000, 1), {
    intercept: ({ n }) => n > 2 && status(429, { "retry-after": "60" }),
  });
  assert.deepEqual((await overMcp({ after: "7d" }, record)).structuredContent, {
    changes: [],
    cursor: "400_",
    has_more: true,
  });
  assert.ok((await overMcp({ after: "7d", since: "400_" }, record)).isError);
});
