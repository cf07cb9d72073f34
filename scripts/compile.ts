/** `deno task compile [--target T | --all] [--deno PATH]`: bundles the program, then compiles the bundle. */
import { join } from "node:path";
import { bundle, plan } from "../tooling/build.ts";
import { ROOT, run, runScript } from "../tooling/shell.ts";

await runScript(async () => {
  const steps = plan(Deno.args);
  const folder = join(ROOT, "dist", "bundle");
  await bundle(folder);
  for (const { output, command } of steps) {
    await run(command, { cwd: folder });
    console.log(output);
  }
});
