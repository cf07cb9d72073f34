/** `deno task bench [--node PATH] [PART…]`: one table, over TLS on loopback. It exits 1 on a missed guard. */
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { bundle, bundleCommand } from "../build.ts";
import { privateCa } from "../load/private_ca.ts";
import { workspace } from "../load/processes.ts";
import { chosen, markdownTable, withProgress } from "../load/report.ts";
import { runScript } from "../shell.ts";
import type { Bench, Row } from "./bench.ts";
import { findNode } from "./peers.ts";
import { coldQuery } from "./sections/cold_query.ts";
import { gate } from "./sections/gate.ts";
import { repository } from "./sections/repository.ts";
import { largeLog } from "./sections/large_log.ts";
import { manyPins } from "./sections/many_pins.ts";
import { mcp } from "./sections/mcp.ts";
import { week } from "./sections/week.ts";
import { wholeFeed } from "./sections/whole_feed.ts";

const PARTS: Record<string, (bench: Bench) => Promise<Row[]>> = {
  gate,
  pins: manyPins,
  repository,
  week,
  whole: wholeFeed,
  log: largeLog,
  query: coldQuery,
  mcp,
};

await runScript(async () => {
  const options = { node: { type: "string", default: "node" } } as const;
  const { values, positionals } = parseArgs({ args: Deno.args, options, allowPositionals: true });
  const parts = chosen(PARTS, positionals);
  const node = await findNode(values.node);
  await using space = await workspace();
  const { caFile, tls } = await privateCa(space.folder);
  const bundled = join(space.folder, "bundle");
  await bundle(bundled);
  const PATH = `${dirname(node.path)}:${space.env.PATH}`;
  const env = { ...space.env, PATH, DENO_CERT: caFile, NODE_EXTRA_CA_CERTS: caFile };
  const bench = { home: space.env.HOME, env, tls, released: bundleCommand(bundled) };

  const rows: Row[] = [];
  for (const [name, measure] of parts) rows.push(...await withProgress(name, () => measure(bench)));
  const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Deno.build.target}`;
  console.log(`On ${machine}, Deno ${Deno.version.deno}, Node ${node.version}:\n`);
  console.log(markdownTable(["Measure", "Result"], rows.map(({ measure, result }) => [measure, result])));
  for (const { measure, guards } of rows) {
    for (const guard of Object.keys(guards).filter((guard) => !guards[guard])) {
      console.error(`MISSED ${measure}: ${guard}`);
      Deno.exitCode = 1;
    }
  }
});
