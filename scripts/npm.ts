/** `deno task npm`: builds the npm package. */
import { join } from "node:path";
import { NPM_TARBALL } from "./release/targets.ts";
import { ROOT, runScript } from "./shell.ts";
import { packForNpm } from "./release/npm_package.ts";

await runScript(async () => {
  const output = join(ROOT, "dist", NPM_TARBALL);
  await Deno.mkdir(join(ROOT, "dist"), { recursive: true });
  await packForNpm(output);
  console.log(output);
});
