/** `deno task bench [SECTION…]`: one table from one run against one loopback endpoint. It exits 1 on a missed goal. */
import { cpus } from "node:os";
import { join } from "node:path";
import { bundle, bundleCommand } from "../../tooling/build.ts";
import { PlainEndpoint } from "../../tooling/load/endpoint.ts";
import { workspace } from "../../tooling/load/processes.ts";
import { FROM_SOURCE, run, runScript } from "../../tooling/shell.ts";
import { installPeers } from "./peers.ts";
import { SECTIONS } from "./sections.ts";
import { meetsEveryGoal, type Row, table } from "./table.ts";

await runScript(async () => {
  const names = Deno.args.length > 0 ? Deno.args : Object.keys(SECTIONS);
  if (!names.every((name) => name in SECTIONS)) {
    throw new Error(`The sections are ${Object.keys(SECTIONS).join(", ")}`);
  }
  await using space = await workspace();
  await using endpoint = new PlainEndpoint();
  const { folder } = space;
  await bundle(join(folder, "bundle"));
  const bench = {
    folder,
    endpoint,
    env: { ...space.env, ...endpoint.env },
    forms: { source: FROM_SOURCE, released: bundleCommand(join(folder, "bundle")) },
    peers: await installPeers(folder, {
      url: endpoint.env.RITHMO_MCP_URL,
      token: endpoint.env.RITHMO_MCP_TOKEN,
    }),
  };

  const rows: Row[] = [];
  for (const name of names) {
    console.error(`Measuring ${name}`);
    rows.push(...await SECTIONS[name](bench));
  }
  const node = (await run(["node", "--version"])).trim();
  console.log(
    `${cpus().length} cores of ${
      cpus()[0].model
    }, ${Deno.build.target}, Deno ${Deno.version.deno}, Node ${node}\n`,
  );
  console.log(table(rows));
  if (!meetsEveryGoal(rows)) Deno.exitCode = 1;
});
