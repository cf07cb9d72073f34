/** One query from a new process. It has a flag, since most real command lines do. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { answerTo } from "../../load/payloads.ts";
import { rounded, seconds } from "../../load/report.ts";
import { installPackage } from "../../release/npm_install.ts";
import { FROM_SOURCE, FROM_SOURCE_WITH_FILES, ROOT } from "../../shell.ts";
import { packForNpm } from "../../release/npm_package.ts";
import { type Bench, inTurns, openSite, QUESTION, type Row } from "../bench.ts";
import { mcporterQuery } from "../peers.ts";

const FLOOR = [...FROM_SOURCE.slice(0, -1), "--no-config", join(ROOT, "scripts/bench/floor.js"), QUESTION];

export async function coldQuery(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  const tarball = join(bench.home, "package.tgz");
  await packForNpm(tarball);
  const { command } = await installPackage(tarball, join(bench.home, "..", "npm"));
  const commands = [
    ...[bench.released, FROM_SOURCE_WITH_FILES, [command]]
      .map((form) => [...form, "query_decision", QUESTION, "--type", "decision"]),
    FLOOR,
    await mcporterQuery(bench.home, { url: site.url, question: QUESTION }),
  ];
  const [released, source, npm, floor, mcporter] = await inTurns(commands, 31, async (command) => {
    const { stdout, ms } = await site.run(site.program(command));
    assert.equal(JSON.parse(stdout).answer, answerTo(QUESTION));
    return { ms };
  });
  const slower = Math.max(released.ms, source.ms);
  return [{
    measure: "One query, with start-up",
    result: `${seconds(slower)}, or ${rounded(slower / floor.ms)} times a bare \`fetch\``,
    guards: {
      "at most 2.75 times a bare fetch": slower <= 2.75 * floor.ms,
      "2.5 times faster than mcporter": 2.5 * slower <= mcporter.ms,
    },
  }, {
    measure: "One query through the npm package",
    result: `${seconds(npm.ms)}; mcporter takes ${seconds(mcporter.ms)}`,
    guards: { "faster than mcporter": npm.ms < mcporter.ms },
  }];
}
