/** What `verify` costs in round trips, on an endpoint that takes its time. */
import { join } from "node:path";
import { checkAllStand, writePins } from "../../../tooling/load/pin_files.ts";
import { finish } from "../../../tooling/load/processes.ts";
import { type Bench, figure, openSite } from "../bench.ts";
import { interleaved } from "../rounds.ts";
import type { Row } from "../table.ts";

const PINS = 100;
const ROUND_TRIP_MS = 50;

export async function gate(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  site.endpoint.latencyMs = ROUND_TRIP_MS;
  const tenFiles = Array.from({ length: 10 }, (_, n) => `service${n}.lock`);
  for (const file of tenFiles) await writePins(join(bench.home, file), PINS);

  const verify = (files: string[], { flags = [], rounds }: { flags?: string[]; rounds: number }) =>
    interleaved(site.ours("verify", ...files, ...flags), {
      rounds,
      async measure(program) {
        const finished = await finish(program);
        checkAllStand(finished, PINS * files.length);
        return { ms: finished.ms, ...site.endpoint.takeTraffic() };
      },
    });
  const plain = await verify([tenFiles[0]], { rounds: 7 });
  const wide = await verify([tenFiles[0]], { flags: ["--concurrency", "32"], rounds: 7 });
  const repeated = await verify(tenFiles, { rounds: 1 });

  const inTrips = { unit: "ms", against: { name: "a round trip", amount: ROUND_TRIP_MS } };
  const withoutStart = "The same, first request to last reply";
  return [
    { measure: "`verify`, 100 pins", ...inTrips, ...figure(plain, "ms"), guard: { atMostTimes: 16 } },
    { measure: withoutStart, ...inTrips, ...figure(plain, "busyMs") },
    {
      measure: "`verify`, 100 pins, `--concurrency 32`",
      ...inTrips,
      ...figure(wide, "ms"),
      guard: { atMostTimes: 7 },
    },
    { measure: withoutStart, ...inTrips, ...figure(wide, "busyMs") },
    {
      measure: "The same 100 pins in ten files, requests",
      unit: "",
      ...figure(repeated, "requests"),
      against: { name: "one file", amount: figure(plain, "requests") },
      guard: { atMostTimes: 1 },
    },
  ];
}
