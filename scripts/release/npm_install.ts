/** Installs the npm package as a user would, to try it. */
import { join } from "node:path";
import { bundle } from "../build.ts";
import { PROBE_WORKER } from "../probe/confinement.ts";
import { run } from "../shell.ts";

export interface Installed {
  command: string;
  /** The package's own folder. */
  folder: string;
}

/** Installs `tarball` globally under `prefix`, with install scripts off. */
export async function installPackage(
  tarball: string,
  prefix: string,
): Promise<Installed> {
  await run([
    "npm",
    "install",
    "--global",
    "--prefix",
    prefix,
    "--ignore-scripts",
    "--prefer-offline",
    tarball,
  ]);
  const [command, modules] = Deno.build.os === "windows"
    ? ["decisionscope.cmd", "node_modules"]
    : ["bin/decisionscope", "lib/node_modules"];
  return { command: join(prefix, command), folder: join(prefix, modules, "@decisionscope/cli") };
}

/** Puts the confinement probe in place of the program, behind the installed command and launcher. */
export async function replaceWithProbe({ folder }: Installed): Promise<void> {
  const launcher = join(folder, "bundle", "launcher.js");
  const installed = await Deno.readFile(launcher);
  await bundle(join(folder, "bundle"), { worker: PROBE_WORKER });
  await Deno.writeFile(launcher, installed);
}
