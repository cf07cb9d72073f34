/** Copying a whole feed, against a bare paging loop. */
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { checkLog } from "../../../tooling/load/check_log.ts";
import { redirected } from "../../../tooling/load/processes.ts";
import { type Bench, FLOOR, openSite, succeed } from "../bench.ts";
import { interleaved } from "../rounds.ts";
import type { Row } from "../table.ts";

const CHANGES = 200_000;

export async function firstCopy(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  site.endpoint.changes = CHANGES;
  const log = join(bench.home, "copy.ndjson");
  const [mirror, drain] = [site.ours("mirror", log), site.ours("drain", "--since", "0_")];

  const medians = await interleaved({
    floor: redirected(site.program([...FLOOR, "drain"]), { into: log }),
    sourceMirror: mirror.source,
    releasedMirror: mirror.released,
    sourceDrain: redirected(drain.source, { into: log }),
    releasedDrain: redirected(drain.released, { into: log }),
  }, {
    rounds: 5,
    async measure(program) {
      const { ms } = await succeed(program);
      await checkLog(log, CHANGES);
      await rm(log);
      return { ms };
    },
  });
  const againstFloor = { unit: "ms", against: { name: "floor", amount: medians.floor.ms } };
  return [{
    measure: "First `mirror` of 200,000",
    ...againstFloor,
    source: medians.sourceMirror.ms,
    released: medians.releasedMirror.ms,
    guard: { atMostTimes: 1.5 },
  }, {
    measure: "`drain` of 200,000",
    ...againstFloor,
    source: medians.sourceDrain.ms,
    released: medians.releasedDrain.ms,
    guard: { atMostTimes: 1.3 },
  }];
}
