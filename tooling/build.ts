/** How the program is bundled and compiled. */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { TOKEN_VARIABLE, URL_VARIABLE } from "../lib/record/access.ts";
import { emptyFolder, ROOT, run } from "./shell.ts";
import { builtName, checkTarget, TARGETS } from "./release/targets.ts";

/** What the launcher starts with. It narrows `net` to the endpoint before any other code runs. */
const LAUNCHER_FLAGS = [
  "--no-config",
  "--no-prompt",
  "--allow-net",
  `--allow-env=${TOKEN_VARIABLE},${URL_VARIABLE}`,
  "--unstable-worker-options",
  // A smaller young heap would be collected several times during start-up; a larger one would only cost memory.
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=8",
];

/** Writes `launcher.js`, `worker.js` and its chunks to `folder`, which it empties first. */
export async function bundle(folder: string): Promise<void> {
  await emptyFolder(folder);
  const denoBundle = (...args: string[]) =>
    run([Deno.execPath(), "bundle", "--minify", ...args], { cwd: ROOT });
  await denoBundle("--code-splitting", "--outdir", folder, "lib/executable/worker.ts");
  // On its own, so that it shares no chunk with third-party code.
  await denoBundle("--output", join(folder, "launcher.js"), "lib/executable/launcher.ts");
}

/** The command that runs a bundle as the executable would. Only the launcher may read, to load the worker. */
export function bundleCommand(folder: string): string[] {
  return [Deno.execPath(), "run", ...LAUNCHER_FLAGS, `--allow-read=${folder}`, join(folder, "launcher.js")];
}

/** To be run in the bundle's folder. */
export function compileCommand(
  { deno, target, output }: { deno: string; target?: string; output: string },
): string[] {
  const forTarget = target ? ["--target", target] : [];
  return [
    deno,
    "compile",
    "--no-check",
    ...LAUNCHER_FLAGS,
    ...forTarget,
    "--include",
    "worker.js",
    "--output",
    output,
    "launcher.js",
  ];
}

/** The commands that the task's arguments call for. */
export function plan(args: string[]): { output: string; command: string[] }[] {
  const options = { target: { type: "string" }, all: { type: "boolean" }, deno: { type: "string" } } as const;
  const { target, all, deno = Deno.execPath() } = parseArgs({ args, options }).values;
  if (all && target) throw new Error("Give --target or --all, not both");
  const program = /[\\/]/.test(deno) ? resolve(Deno.env.get("INIT_CWD") ?? ".", deno) : deno;
  return (all ? TARGETS : [target === undefined ? undefined : checkTarget(target)]).map((target) => {
    const output = join(ROOT, "dist", builtName(target));
    return { output, command: compileCommand({ deno: program, target, output }) };
  });
}
