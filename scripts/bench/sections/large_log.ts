/** What grows with the length of a log, and what must not. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { checkLog } from "../../../tooling/load/check_log.ts";
import { lastIds } from "../../../tooling/load/payloads.ts";
import { type Finished, redirected } from "../../../tooling/load/processes.ts";
import { type Bench, figure, openSite, type Site, succeed } from "../bench.ts";
import { type Figures, interleaved } from "../rounds.ts";
import type { Row } from "../table.ts";

const THIS_WEEK = 106;

interface Log {
  path: string;
  changes: number;
}

export async function largeLog(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  site.endpoint.recent = THIS_WEEK;
  const [short, medium, long] = [200, 200_000, 2_000_000]
    .map((changes) => ({ path: join(bench.home, `${changes}.ndjson`), changes }));

  await drain(site, short);
  await drain(site, medium);
  const drained = await drain(site, long);
  const idle = await idleMirrors(site, { short, long });
  const [resumedMedium, resumed] = [await resume(site, medium), await resume(site, long)];
  const listed = await listWeek(site, { medium, long });
  for (const { path } of [short, medium, long]) await Deno.remove(path);

  return [{
    measure: "`mirror` of 2,000,000, nothing new",
    unit: "ms",
    ...figure(idle, "longMs"),
    against: { name: "of 200", amount: figure(idle, "shortMs") },
    guard: { atMostTimes: 1.25 },
  }, {
    measure: "`list --log --after 7d` of 2,000,000",
    unit: "ms",
    ...figure(listed, "longMs"),
    against: { name: "of 200,000", amount: figure(listed, "mediumMs") },
    // Ten times the changes, and a fifth more for noise.
    guard: { atMostTimes: 12 },
  }, {
    measure: "The same, peak memory",
    unit: "MiB",
    ...figure(listed, "longMiB"),
    against: { name: "of 200,000", amount: figure(listed, "mediumMiB") },
    guard: { atMostTimes: 1.3 },
  }, {
    measure: "`drain` of 2,000,000, peak memory",
    unit: "MiB",
    ...figure(drained, "peakMiB"),
    guard: { atMost: 250 },
  }, {
    measure: "`drain --resume` of 2,000,000, peak memory",
    unit: "MiB",
    ...figure(resumed, "peakMiB"),
    against: { name: "of 200,000", amount: figure(resumedMedium, "peakMiB") },
    guard: { atMostTimes: 1.3 },
  }];
}

/** Leaves the log behind for the other measurements. */
function drain(site: Site, { path, changes }: Log): Promise<Record<string, Figures>> {
  site.endpoint.changes = changes;
  return interleaved(site.ours("drain", "--since", "0_"), {
    rounds: 1,
    warmUp: false,
    async measure(program) {
      const { peakMiB } = await succeed(redirected(program, { into: path }));
      await checkLog(path, changes);
      return { peakMiB };
    },
  });
}

function idleMirrors(site: Site, { short, long }: Record<string, Log>): Promise<Record<string, Figures>> {
  async function idleMs(command: string[], { path, changes }: Log): Promise<number> {
    site.endpoint.changes = changes;
    site.endpoint.takeTraffic();
    const { size } = await Deno.stat(path);
    const { ms, stdout, stderr } = await succeed(site.program([...command, path]));
    assert.equal(stdout + stderr, "");
    assert.equal((await Deno.stat(path)).size, size, "a whole log changed");
    assert.ok(site.endpoint.takeTraffic().requests > 0, "mirror did not look for new changes");
    return ms;
  }
  return interleaved(site.ours("mirror"), {
    rounds: 21,
    measure: async ({ command }) => ({
      shortMs: await idleMs(command, short),
      longMs: await idleMs(command, long),
    }),
  });
}

function resume(site: Site, { path, changes }: Log): Promise<Record<string, Figures>> {
  site.endpoint.changes = changes;
  return interleaved(site.ours("drain", "--resume"), {
    rounds: 1,
    warmUp: false,
    async measure(program) {
      const { stdout, peakMiB } = await succeed(redirected(program, { from: path }));
      assert.equal(stdout, "", "a whole log grew");
      return { peakMiB };
    },
  });
}

function listWeek(site: Site, { medium, long }: Record<string, Log>): Promise<Record<string, Figures>> {
  async function list(command: string[], { path, changes }: Log): Promise<Finished> {
    const finished = await succeed(site.program([...command, "--log", path]));
    const ids = finished.stdout.trimEnd().split("\n").map((line) => JSON.parse(line).decision_id);
    assert.deepEqual(ids.reverse(), lastIds(THIS_WEEK, changes));
    return finished;
  }
  return interleaved(site.ours("list", "--after", "7d", "--json"), {
    rounds: 3,
    warmUp: false,
    async measure({ command }) {
      const [small, large] = [await list(command, medium), await list(command, long)];
      return { mediumMs: small.ms, mediumMiB: small.peakMiB, longMs: large.ms, longMiB: large.peakMiB };
    },
  });
}
