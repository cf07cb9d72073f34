/** What `verify` costs on an endpoint that takes its time, and on one that is down. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { checkAllStand, standingPins, writePins } from "../../load/pin_files.ts";
import { rounded, seconds } from "../../load/report.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";

const ROUND_TRIP_MS = 50;

export async function gate(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench, { latencyMs: ROUND_TRIP_MS });
  const pins = standingPins(100);
  await writePins(join(bench.home, "2.lock"), pins);
  await writePins(
    join(bench.home, "1.lock"),
    pins.map(({ org_id: _org, id: _id, ...pin }) => ({ ...pin, pin: 1 })),
  );

  const lines = [["2.lock"], ["2.lock", "--concurrency", "32"], ["1.lock"]];
  const [plain, wide, old] = await inTurns(lines, 9, async (args) => {
    const run = await site.run(site.ours("verify", ...args));
    checkAllStand(run, pins.length);
    return { ms: run.ms, requests: run.requests, trips: run.busyMs / ROUND_TRIP_MS };
  });
  return [{
    measure: "`verify`, 100 pins",
    result: `${seconds(plain.ms)}: start-up and ${rounded(plain.trips)} round trips`,
    guards: {
      "at most 15 round trips": plain.trips <= 15,
      "at most one request more than in format 1": plain.requests <= old.requests + 1,
      "no more round trips than in format 1": Math.round(plain.trips - old.trips) <= 0,
    },
  }, {
    measure: "`verify --concurrency 32`, 100 pins",
    result: `${seconds(wide.ms)}: start-up and ${rounded(wide.trips)} round trips`,
    guards: { "at most 6 round trips": wide.trips <= 6 },
  }, await outage(bench)];
}

async function outage(bench: Bench): Promise<Row> {
  await using site = await openSite(bench, { refuse: () => new Response(null, { status: 503 }) });
  await writePins(join(bench.home, "large.lock"), standingPins(1000));
  const [gate, call] = await inTurns([["verify", "large.lock"], ["whoami"]], 5, async (args) => {
    const { stdout, stderr, ms } = await site.run(site.ours(...args), 1);
    assert.doesNotMatch(stdout, /✓/);
    assert.equal((stdout + stderr).match(/HTTP 503/g)?.length, 1, `The cause was not named once: ${stderr}`);
    return { ms };
  });
  return {
    measure: "`verify`, 1,000 pins, record down",
    result: `Fails in ${seconds(gate.ms)}`,
    // The waits between retries are random within a factor of two, and the gate waits for the slowest of eight.
    guards: { "at most twice as long as one call": gate.ms <= 2 * call.ms },
  };
}
