/** How close `verify` comes to a rate limit, and how many requests it wastes on it. */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkAllStand, writePins } from "../../../tooling/load/pin_files.ts";
import { finish } from "../../../tooling/load/processes.ts";
import { rateLimiter } from "../../../tooling/load/rate_limiter.ts";
import { type Bench, type ByForm, figure, openSite } from "../bench.ts";
import { type Figures, medians } from "../rounds.ts";
import type { Row } from "../table.ts";

const PINS = 100;
const PER_SECOND = 10;
const RUNS = 5;

interface Trial {
  form: keyof ByForm<unknown>;
  saysWhen: boolean;
}

export async function rateLimit(bench: Bench): Promise<Row[]> {
  await writePins(join(bench.home, "limited.lock"), PINS);
  const rows: Row[] = [];
  for (const saysWhen of [true, false]) {
    const results = {
      source: await overlappingRuns(bench, { form: "source", saysWhen }),
      released: await overlappingRuns(bench, { form: "released", saysWhen }),
    };
    rows.push({
      measure: `100 pins at 10 a second, ${saysWhen ? "with" : "no"} \`Retry-After\``,
      unit: "s",
      ...figure(results, "seconds"),
      against: { name: "the limit", amount: PINS / PER_SECOND },
      guard: { atMostTimes: 1.5 },
    }, {
      measure: "The same, requests",
      unit: "",
      ...figure(results, "requests"),
      against: { name: "pins", amount: PINS },
      guard: { atMostTimes: 1.5 },
    });
  }
  return rows;
}

/** A run mostly sleeps, so several go at once, each against a limit of its own. Only their start-ups are apart. */
async function overlappingRuns(bench: Bench, trial: Trial): Promise<Figures> {
  const runs = Array.from({ length: RUNS }, (_, n) => sleep(n * 500).then(() => limitedRun(bench, trial)));
  return medians(await Promise.all(runs));
}

async function limitedRun(bench: Bench, { form, saysWhen }: Trial): Promise<Figures> {
  await using site = await openSite(bench);
  site.endpoint.refuse = rateLimiter({ perSecond: PER_SECOND, saysWhen });
  const finished = await finish(site.ours("verify", "limited.lock")[form]);
  checkAllStand(finished, PINS);
  return { seconds: finished.ms / 1000, requests: site.endpoint.takeTraffic().requests };
}
