/** What a question about the whole record costs: 40,000 changes, and 150 ms a request. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY_MS } from "../../../lib/schemas/time.ts";
import type { ChangePage } from "../../../mod.ts";
import { McpHost } from "../../load/mcp_host.ts";
import { type Feed, idOf, isOverdue } from "../../load/payloads.ts";
import { rounded, seconds } from "../../load/report.ts";
import { FROM_SOURCE, ROOT } from "../../shell.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";
import { endingNow, listedIds } from "../timeline.ts";

const CHANGES = 40_000;
const WORD = "777";
/** Its matches fill under a quarter of an MCP result. */
const RARE_WORD = "9999";
const LOOP = [...FROM_SOURCE.slice(0, -1), "--no-config", join(ROOT, "scripts/bench/paging_loop.js"), WORD];
const SEARCH = { flags: ["--search", WORD], isMatch: (index: number) => `${index}`.includes(WORD) };
const OVERDUE = { flags: ["--overdue"], isMatch: isOverdue };

type Query = typeof SEARCH;
type Site = Awaited<ReturnType<typeof openSite>>;

export async function wholeFeed(bench: Bench): Promise<Row[]> {
  const steady = { ...endingNow(CHANGES), hasDueDates: true };
  await using site = await openSite(bench, { ...steady, latencyMs: 150 });
  await using imported = await openSite(bench, { ...withImport(), latencyMs: 150 });
  // The loop's pages do not depend on the changes' times, and it takes half a minute, so it runs once.
  const loop = await site.run(site.program(LOOP));
  assert.deepEqual(listedIds(loop.stdout), matchingIds(CHANGES, SEARCH));

  const subjects = [[site, SEARCH], [site, OVERDUE], [imported, SEARCH]] as const;
  const [search, overdue, uneven] = await inTurns([...subjects], 3, ([site, query]) => list(site, query));
  const [sparse] = await inTurns(
    [site],
    3,
    (site) => searchOverMcp(site, { search: RARE_WORD }, (index) => `${index}`.includes(RARE_WORD)),
  );
  function row(measure: string, { ms, requests }: { ms: number; requests: number }, times: number): Row {
    return {
      measure,
      result: `${seconds(ms)}, ${requests} requests`,
      guards: {
        [`${times} times faster than a paging loop`]: times * ms <= loop.ms,
        "at most 1.3 times its requests": requests <= 1.3 * loop.requests,
      },
    };
  }
  const sparseRow = row("MCP search of 40,000 changes, few matches", sparse, 4.5);
  return [
    {
      measure: "A paging loop, 40,000 changes",
      result: `${seconds(loop.ms)}, ${loop.requests} requests`,
      guards: {},
    },
    row("`list --search`, 40,000 changes", search, 4.5),
    row("`list --overdue`, 40,000 changes", overdue, 4.5),
    row("`list --search`, 30,000 of 40,000 in one hour", uneven, 2.5),
    { ...sparseRow, guards: { ...sparseRow.guards, "one call": sparse.calls === 1 } },
    await denseSearch(bench),
    await memory(bench),
  ];
}

/** What that search takes if it reads in order. */
const DENSE_REQUESTS_IN_ORDER = 267;

async function denseSearch(bench: Bench): Promise<Row> {
  const isMatch = (index: number) => index % 25 === 0;
  const answerOf = (index: number) => isMatch(index) ? "Zebra" : "Other";
  await using site = await openSite(bench, { ...endingNow(CHANGES), answerOf });
  const { calls, requests } = await searchOverMcp(site, { search: "zebra" }, isMatch);
  return {
    measure: "MCP search of 40,000 changes, a match in every 25",
    result: `${calls} calls, ${requests} requests`,
    guards: { "no more requests than a read in order": requests <= DENSE_REQUESTS_IN_ORDER },
  };
}

async function searchOverMcp(site: Site, args: object, isMatch: Query["isMatch"]) {
  await using host = new McpHost(site.ours("mcp"));
  await host.initialize();
  const began = performance.now();
  const pages: Partial<ChangePage>[] = [];
  do {
    const { result } = await host.listChanges({ ...args, since: pages.at(-1)?.cursor });
    pages.push(result?.structuredContent ?? {});
  } while (pages.at(-1)?.has_more);
  const ms = performance.now() - began;
  const ids = pages.flatMap(({ changes = [] }) => changes).map((change) => change.decision_id);
  assert.deepEqual(ids, matchingIds(CHANGES, { isMatch }));
  return { ms, calls: pages.length, requests: site.takeTraffic().requests };
}

/** What a search of that feed takes if it reads in order and keeps only the matches. */
const IN_ORDER_MIB = 137;

async function memory(bench: Bench): Promise<Row> {
  const feed = endingNow(400_000);
  await using site = await openSite(bench, feed);
  const [{ peakMiB }] = await inTurns([site], 3, (site) => list(site, SEARCH, feed.changes));
  return {
    measure: "`list --search`, 400,000 changes",
    result: `${rounded(peakMiB)} MiB`,
    guards: { [`at most ${2 * IN_ORDER_MIB} MiB`]: peakMiB <= 2 * IN_ORDER_MIB },
  };
}

async function list(site: Site, query: Query, changes = CHANGES) {
  const { stdout, ms, requests, peakMiB } = await site.run(site.ours("list", ...query.flags, "--json"));
  assert.deepEqual(listedIds(stdout), matchingIds(changes, query));
  return { ms, requests, peakMiB };
}

function matchingIds(changes: number, { isMatch }: Pick<Query, "isMatch">): string[] {
  return Array.from({ length: changes }, (_, index) => index).filter(isMatch).map(idOf);
}

/** 100 changes a day, and in the middle 30,000 within an hour. */
function withImport(): Feed {
  const [before, imported] = [5000, 30_000];
  const began = Date.now() - 101 * DAY_MS;
  function timeOf(index: number): number {
    const importedSoFar = Math.min(Math.max(index - before, 0), imported);
    return Math.floor(began + (index - importedSoFar) * DAY_MS / 100 + importedSoFar * 3_600_000 / imported);
  }
  return { changes: CHANGES, timeOf };
}
