/** `deno task soak`: load with faults, and every limit, on the released form. All traffic stays on loopback. */
import { join } from "node:path";
import { bundle, bundleCommand } from "../../tooling/build.ts";
import { workspace } from "../../tooling/load/processes.ts";
import { runScript } from "../../tooling/shell.ts";
import { soakCalls } from "./calls.ts";
import { soakLimits } from "./limits.ts";
import { soakStalledConnection } from "../../tooling/load/stalled_connection.ts";
import { soakWatch } from "./watching.ts";

const PARTS = {
  "MCP calls": soakCalls,
  "watch": soakWatch,
  "limits": soakLimits,
  "stalled HTTP/2": soakStalledConnection,
};

await runScript(async () => {
  await using space = await workspace();
  const folder = join(space.folder, "bundle");
  await bundle(folder);
  for (const [name, soak] of Object.entries(PARTS)) {
    const began = performance.now();
    const figures = await soak({ command: bundleCommand(folder), env: space.env });
    console.log(`ok  ${name} (${Math.round((performance.now() - began) / 1000)} s): ${figures}`);
  }
});
