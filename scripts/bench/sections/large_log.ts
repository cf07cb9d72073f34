/** What grows with the length of a log, and what must not. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { checkLog } from "../../load/check_log.ts";
import { rounded, seconds } from "../../load/report.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";
import { endingNow, lastWeeksIds, listedIds } from "../timeline.ts";

const MAX_MIB = 250;

export async function largeLog(bench: Bench): Promise<Row[]> {
  const feed = { ...endingNow(2_000_000, { perDay: 1000 }), decisions: 40_000 };
  await using long = await openSite(bench, feed);
  await using short = await openSite(bench, { changes: 200 });
  const first = await long.run(long.ours("mirror", "long.ndjson"));
  await checkLog(join(bench.home, "long.ndjson"), feed.changes);
  await short.run(short.ours("mirror", "short.ndjson"));

  const logs = [{ site: long, log: "long.ndjson" }, { site: short, log: "short.ndjson" }];
  const [idle, idleShort] = await inTurns(logs, 21, async ({ site, log }) => {
    const size = () => Deno.statSync(join(bench.home, log)).size;
    const before = size();
    const { ms, requests, stdout, stderr } = await site.run(site.ours("mirror", log));
    assert.deepEqual([stdout + stderr, size()], ["", before]);
    assert.ok(requests > 0, "mirror did not look for new changes");
    return { ms, requests };
  });

  const list = long.ours("list", "--log", "long.ndjson", "--after", "7d", "--json");
  const [week] = await inTurns([list], 3, async (program) => {
    const { stdout, ms, peakMiB } = await long.run(program);
    assert.deepEqual(listedIds(stdout), lastWeeksIds(feed));
    return { ms, peakMiB };
  });
  await Deno.remove(join(bench.home, "long.ndjson"));

  return [
    inBoundedMemory("First `mirror`, 2,000,000 changes", first),
    {
      measure: "`mirror` on 2,000,000 logged changes, with nothing new",
      result: `${seconds(idle.ms)}; a log of 200 takes ${seconds(idleShort.ms)}`,
      guards: {
        "at most 1.25 times as long": idle.ms <= 1.25 * idleShort.ms,
        "no more requests": idle.requests <= idleShort.requests,
      },
    },
    inBoundedMemory("`list --log --after 7d`, 2,000,000 changes", week),
    await formats(bench),
  ];
}

function inBoundedMemory(measure: string, { ms, peakMiB }: { ms: number; peakMiB: number }): Row {
  return {
    measure,
    result: `${seconds(ms)}, ${rounded(peakMiB)} MiB`,
    guards: { [`at most ${MAX_MIB} MiB`]: peakMiB <= MAX_MIB },
  };
}

async function formats(bench: Bench): Promise<Row> {
  const feed = endingNow(500_000, { perDay: 1000 });
  await using site = await openSite(bench, feed);
  await site.run(site.ours("mirror", "formats.ndjson"));
  const [markdown, csv] = await inTurns(["markdown", "csv"], 3, async (format) => {
    const { stdout, ms } = await site.run(site.ours("list", "--log", "formats.ndjson", "--format", format));
    assert.equal(new Set(stdout.match(/Decision \d+/g)).size, feed.changes, `${format} lacks a change`);
    return { ms };
  });
  return {
    measure: "`list --log`, 500,000 changes as Markdown",
    result: `${seconds(markdown.ms)}; CSV takes ${seconds(csv.ms)}`,
    guards: { "at most twice as long": markdown.ms <= 2 * csv.ms },
  };
}
