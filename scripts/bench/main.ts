/** `deno task bench [SECTION…]`: one table from one run, over TLS on loopback. It exits 1 on a missed guard. */
import { cpus } from "node:os";
import { join } from "node:path";
import { bundle, bundleCommand } from "../../tooling/build.ts";
import { privateCa } from "../../tooling/load/private_ca.ts";
import { workspace } from "../../tooling/load/processes.ts";
import { FROM_SOURCE_WITH_FILES, run, runScript } from "../../tooling/shell.ts";
import type { Bench } from "./bench.ts";
import { coldQuery } from "./sections/cold_query.ts";
import { firstCopy } from "./sections/first_copy.ts";
import { gate } from "./sections/gate.ts";
import { largeLog } from "./sections/large_log.ts";
import { mcp } from "./sections/mcp.ts";
import { outage } from "./sections/outage.ts";
import { rateLimit } from "./sections/rate_limit.ts";
import { week } from "./sections/week.ts";
import { missedGuards, type Row, table } from "./table.ts";

/** In the table's order: what users wait for, then start-up. */
const SECTIONS: Record<string, (bench: Bench) => Promise<Row[]>> = {
  "gate": gate,
  "rate-limit": rateLimit,
  "outage": outage,
  "first-copy": firstCopy,
  "large-log": largeLog,
  "week": week,
  "query": coldQuery,
  "mcp": mcp,
};

await runScript(async () => {
  const names = Deno.args.length > 0 ? Deno.args : Object.keys(SECTIONS);
  if (!names.every((name) => Object.hasOwn(SECTIONS, name))) {
    throw new Error(`The sections are ${Object.keys(SECTIONS).join(", ")}`);
  }
  await using space = await workspace();
  const { caFile, tls } = await privateCa(space.folder);
  const bundled = join(space.folder, "bundle");
  await bundle(bundled);
  const bench = {
    home: space.env.HOME,
    env: { ...space.env, DENO_CERT: caFile, NODE_EXTRA_CA_CERTS: caFile },
    tls,
    forms: { source: FROM_SOURCE_WITH_FILES, released: bundleCommand(bundled) },
  };

  const rows: Row[] = [];
  for (const name of names) {
    const began = performance.now();
    rows.push(...await SECTIONS[name](bench));
    console.error(`Measured ${name} in ${Math.round((performance.now() - began) / 1000)} s`);
  }
  const node = (await run(["node", "--version"])).trim();
  const machine = `${cpus().length} cores of ${cpus()[0].model}`;
  console.log(`${machine}, ${Deno.build.target}, Deno ${Deno.version.deno}, Node ${node}\n`);
  console.log(table(rows));
  for (const line of missedGuards(rows)) {
    console.error(line);
    Deno.exitCode = 1;
  }
});
