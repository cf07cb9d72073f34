/** The time of a gate must grow no faster than its pins. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { edited, pinText, standingPin, standingPins, writePins } from "../../load/pin_files.ts";
import { rounded, seconds } from "../../load/report.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";

export async function manyPins(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  const file = join(bench.home, "many.lock");

  /** Half have one answer and half have their own, since equal pins and conflicting ones cost different work. */
  async function changedPins(length: number) {
    const pin = standingPin("question");
    await writePins(
      file,
      Array.from({ length }, (_, n) => ({ ...pin, answer: `Was ${Math.max(n, length / 2)}` })),
    );
    const run = await site.run(site.ours("verify", file), 3);
    assert.match(run.stderr, new RegExp(`pins, ${length} changed`));
    return run;
  }

  async function acceptAll(length: number) {
    await writePins(file, standingPins(length).map(edited));
    const run = await site.run(site.ours("pin", "--refresh", file, "--accept-all"));
    assert.ok(await Deno.readTextFile(file) === pinText(standingPins(length)), "a pin was not renewed");
    return run;
  }

  return [
    await growth("`verify`, 10,000 changed pins of one question", changedPins, {
      sizes: [2500, 10_000],
      atMost: 5,
    }),
    await growth("`pin --refresh --accept-all`, 10,000 pins", acceptAll, {
      sizes: [2500, 10_000],
      atMost: 5,
    }),
  ];
}

async function growth(
  measure: string,
  run: (size: number) => Promise<{ ms: number }>,
  { sizes, atMost }: { sizes: number[]; atMost: number },
): Promise<Row> {
  const [small, large] = await inTurns(sizes, 3, async (size) => ({ ms: (await run(size)).ms }));
  return {
    measure,
    result: `${seconds(large.ms)}; ${rounded(sizes[0])} take ${seconds(small.ms)}`,
    guards: { [`at most ${atMost} times as long`]: large.ms <= atMost * small.ms },
  };
}
