/** `deno task compile [--target T | --all] [--deno PATH]`: bundles the program, writes its licence notices, and compiles it. */
import { join } from "node:path";
import { bundle, compile, compilerAt, plan } from "./build.ts";
import { executableNotices, NOTICES_FILE } from "./release/notices.ts";
import { ROOT, runScript } from "./shell.ts";

await runScript(async () => {
  const { deno, builds } = plan(Deno.args);
  const compiler = await compilerAt(deno);
  const sources = await bundle(join(ROOT, "dist", "bundle"));
  await Deno.writeTextFile(join(ROOT, "dist", NOTICES_FILE), executableNotices(sources));
  const folder = join(ROOT, "dist", compiler.isStandIn ? "stand_in_bundle" : "bundle");
  if (compiler.isStandIn) await bundle(folder, compiler);
  for (const build of builds) {
    await compile(folder, { ...compiler, ...build });
    console.log(build.output);
  }
});
