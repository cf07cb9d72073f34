/** One query from a new process. It has a flag, since most real command lines do. */
import assert from "node:assert/strict";
import { answerTo } from "../../../tooling/load/payloads.ts";
import { type Bench, figure, FLOOR, openSite, QUESTION, succeed } from "../bench.ts";
import { mcporterQuery } from "../peers.ts";
import { interleaved } from "../rounds.ts";
import type { Row } from "../table.ts";

export async function coldQuery(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  const medians = await interleaved({
    ...site.ours("query_decision", QUESTION, "--type", "decision"),
    floor: site.program([...FLOOR, "query", QUESTION]),
    mcporter: site.program(await mcporterQuery(bench.home, { url: site.url, question: QUESTION })),
  }, {
    rounds: 41,
    async measure(program) {
      const { stdout, ms } = await succeed(program);
      assert.equal(JSON.parse(stdout).answer, answerTo(QUESTION));
      return { ms };
    },
  });
  const cold = { measure: "Cold query with a flag", unit: "ms", ...figure(medians, "ms") };
  return [
    { ...cold, against: { name: "floor", amount: medians.floor.ms }, guard: { atMostTimes: 2.25 } },
    { ...cold, against: { name: "mcporter", amount: medians.mcporter.ms }, guard: { timesFaster: 3.5 } },
  ];
}
