/** What "what changed this week?" costs on a real record: 40,000 changes, and 150 ms a request. */
import assert from "node:assert/strict";
import { MAX_PAGE_SIZE } from "../../../lib/support/limits.ts";
import { McpHost } from "../../load/mcp_host.ts";
import type { Feed } from "../../load/payloads.ts";
import { seconds } from "../../load/report.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";
import { endingNow, LAST_WEEK, lastWeeksIds, listedIds } from "../timeline.ts";

const CHANGES = 40_000;
const latencyMs = 150;
const OWN_PAGES = Math.ceil(LAST_WEEK / MAX_PAGE_SIZE);

export async function week(bench: Bench): Promise<Row[]> {
  async function list(measure: string, feed: Feed, extra: number): Promise<Row> {
    await using site = await openSite(bench, { ...feed, latencyMs });
    const [{ ms, requests }] = await inTurns(
      [site.ours("list", "--after", "7d", "--json")],
      3,
      async (program) => {
        const { stdout, ms, requests } = await site.run(program);
        assert.deepEqual(listedIds(stdout), lastWeeksIds(feed));
        return { ms, requests };
      },
    );
    return {
      measure,
      result: `${seconds(ms)}, ${requests} requests`,
      guards: {
        [`its own ${OWN_PAGES} pages and at most ${extra} requests more`]: requests <= OWN_PAGES + extra,
      },
    };
  }
  return [
    await list("`list --after 7d`, 40,000 changes", endingNow(CHANGES), 6),
    await list("`list --after 7d`, 365,000 changes", endingNow(365_000), 6),
    await list("`list --after 7d`, after a quiet weekend", endingNow(CHANGES, { quietDays: 2 }), 16),
    await overMcp(bench),
  ];
}

async function overMcp(bench: Bench): Promise<Row> {
  const feed = endingNow(CHANGES);
  await using site = await openSite(bench, { ...feed, latencyMs });
  const ids = lastWeeksIds(feed);
  const droppedIds = ids.filter((id) => id.endsWith("00"));
  const calls: [object, string[]][] = [[{}, ids], [{ status: ["dropped"], owner: "priya" }, droppedIds]];

  const [plain, filtered] = await inTurns(calls, 3, async ([filters, expected]) => {
    await using host = new McpHost(site.ours("mcp"));
    await host.initialize();
    const began = performance.now();
    const { result } = await host.listChanges({ after: "7d", ...filters });
    const { changes, has_more } = result?.structuredContent ?? {};
    assert.deepEqual(changes?.map((change) => change.decision_id), expected.slice(0, changes?.length));
    return { ms: performance.now() - began, found: changes.length, callsLeft: Number(has_more) };
  });
  return {
    measure: "MCP, last week of 40,000 changes",
    result: `First changes in ${seconds(plain.ms)}; filtered, all in ${seconds(filtered.ms)}`,
    guards: {
      "the first call has changes": plain.found > 0,
      "a filtered week is one call": filtered.found === droppedIds.length && filtered.callsLeft === 0,
    },
  };
}
