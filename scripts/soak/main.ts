/** `deno task soak [PART…]`: load with faults, and every limit, on the released form. All traffic stays on loopback. */
import { join } from "node:path";
import { bundle, bundleCommand } from "../build.ts";
import { type Program, workspace } from "../load/processes.ts";
import { chosen, markdownTable, withProgress } from "../load/report.ts";
import { runScript } from "../shell.ts";
import { soakBurst } from "./burst.ts";
import { soakCalls } from "./calls.ts";
import { soakIdleHost } from "./idle_host.ts";
import { soakLimits } from "./limits.ts";
import { soakMirror } from "./mirroring.ts";
import { soakSharedLimit } from "./shared_limit.ts";
import { soakWatch } from "./watching.ts";

/** Each part throws if a check fails, and otherwise returns what it saw. */
const PARTS: Record<string, [load: string, soak: (program: Program) => Promise<string>]> = {
  "calls": ["20,000 MCP calls through faults", soakCalls],
  "burst": ["5,000 MCP calls at once", soakBurst],
  "idle-host": ["An MCP host that stops reading", soakIdleHost],
  "shared-limit": ["20 jobs of 25 pins, sharing 10 requests a second", soakSharedLimit],
  "watch": ["`watch` through faults", soakWatch],
  "mirror": ["`mirror --follow` through faults and kills", soakMirror],
  "limits": ["Input near and far past the limits", soakLimits],
};

await runScript(async () => {
  const parts = chosen(PARTS, Deno.args);
  await using space = await workspace();
  const folder = join(space.folder, "bundle");
  await bundle(folder);
  const rows = [];
  for (const [name, [load, soak]] of parts) {
    rows.push([
      load,
      await withProgress(name, () => soak({ command: bundleCommand(folder), env: space.env })),
    ]);
  }
  console.log(markdownTable(["Load", "Result"], rows));
});
