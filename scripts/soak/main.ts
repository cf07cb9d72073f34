/** `deno task soak [PART…]`: load with faults, and every limit, on the released form. All traffic stays on loopback. */
import { join } from "node:path";
import { bundle, bundleCommand } from "../../tooling/build.ts";
import { markdownTable } from "../../tooling/load/markdown_table.ts";
import { type Program, workspace } from "../../tooling/load/processes.ts";
import { soakStalledConnection } from "../../tooling/load/stalled_connection.ts";
import { runScript } from "../../tooling/shell.ts";
import { soakBurst } from "./burst.ts";
import { soakCalls } from "./calls.ts";
import { soakIdleHost } from "./idle_host.ts";
import { soakLimits } from "./limits.ts";
import { soakMirror } from "./mirroring.ts";
import { soakSharedLimit } from "./shared_limit.ts";
import { soakWatch } from "./watching.ts";

/** Each part throws if a check fails, and otherwise returns what it saw. */
const PARTS: Record<string, [load: string, soak: (program: Program) => Promise<string>]> = {
  "calls": ["20,000 MCP calls through faults, 64 at a time", soakCalls],
  "burst": ["5,000 MCP calls at once", soakBurst],
  "idle-host": ["20,000 MCP calls from a host that stops reading", soakIdleHost],
  "shared-limit": ["20 `verify` jobs of 25 pins share 10 requests a second", soakSharedLimit],
  "watch": ["`watch` through faults", soakWatch],
  "mirror": ["`mirror --follow` through faults, killed, with a rival", soakMirror],
  "limits": ["Size, text, pin and timeout limits, just under and far over", soakLimits],
  "stall": ["A stalled HTTP/2 connection", soakStalledConnection],
};

await runScript(async () => {
  const names = Deno.args.length > 0 ? Deno.args : Object.keys(PARTS);
  if (!names.every((name) => Object.hasOwn(PARTS, name))) {
    throw new Error(`The parts are ${Object.keys(PARTS).join(", ")}`);
  }
  await using space = await workspace();
  const folder = join(space.folder, "bundle");
  await bundle(folder);
  const rows = [];
  for (const name of names) {
    const [load, soak] = PARTS[name];
    const began = performance.now();
    rows.push([load, await soak({ command: bundleCommand(folder), env: space.env })]);
    console.error(`Passed ${name} in ${Math.round((performance.now() - began) / 1000)} s`);
  }
  console.log(markdownTable(["Load", "Result"], rows));
});
