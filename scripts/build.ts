/** How the program is bundled and compiled. */
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { TOKEN_VARIABLE, URL_VARIABLE } from "../lib/settings/names.ts";
import { builtName, checkTarget, TARGETS } from "./release/targets.ts";
import { emptyFolder, ROOT, run } from "./shell.ts";

/** What the launcher starts with. It narrows these for its worker before any other code runs. */
export const LAUNCHER_FLAGS = [
  "--no-config",
  "--no-prompt",
  // On a machine with no git, Deno would otherwise say so at every start.
  "--quiet",
  "--allow-net",
  `--allow-env=${TOKEN_VARIABLE},${URL_VARIABLE}`,
  "--allow-read",
  "--allow-write",
  "--allow-run=git",
  "--allow-sys=homedir",
  "--unstable-worker-options",
  // A smaller young heap would be collected several times during start-up; a larger one would only cost memory.
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=8",
];

/** Loaded only for the stand-in, so that a real build needs nothing from `.ci/`. */
const loadShims = () => import("../.ci/stand_in/shims.ts");

export interface Compiler {
  deno: string;
  /** Deno 1, which stands in where the current Deno cannot download its runtime. It needs shims. */
  isStandIn: boolean;
}

export async function compilerAt(deno: string): Promise<Compiler> {
  return { deno, isStandIn: (await run([deno, "--version"])).startsWith("deno 1.") };
}

/** Deletes the source maps in `folder`, and returns the paths of the files that they name. */
function takeSources(folder: string): string[] {
  return [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".map")).flatMap(({ name }) => {
    const map = pathToFileURL(join(folder, name));
    const { sources }: { sources: string[] } = JSON.parse(Deno.readTextFileSync(map));
    Deno.removeSync(map);
    return sources.map((source) => fileURLToPath(new URL(source, map)));
  });
}

/** Empties `folder`, writes `launcher.js`, `worker.js` and its chunks there, and returns their source files. */
export async function bundle(
  folder: string,
  { isStandIn = false, launcher = "lib/executable/launcher.ts", worker = "lib/executable/worker.ts" } = {},
): Promise<string[]> {
  await emptyFolder(folder);
  const shims = isStandIn ? await loadShims() : undefined;
  const flags = await shims?.bundlerFlags(folder) ?? [];
  const denoBundle = (...args: string[]) =>
    run([Deno.execPath(), "bundle", "--minify", "--sourcemap=external", ...flags, ...args], { cwd: ROOT });
  await denoBundle("--code-splitting", "--outdir", folder, worker);
  // On its own, so that it shares no chunk with third-party code.
  await denoBundle("--output", join(folder, "launcher.js"), launcher);
  await shims?.addGlobals(folder);
  return takeSources(folder);
}

/** The command that runs a bundle as the executable would. */
export function bundleCommand(folder: string): string[] {
  return [Deno.execPath(), "run", ...LAUNCHER_FLAGS, join(folder, "launcher.js")];
}

/** Compiles the bundle in `folder`. */
export async function compile(
  folder: string,
  { deno, isStandIn, target, output }: Compiler & { target?: string; output: string },
): Promise<void> {
  const currentFlags = [
    ...LAUNCHER_FLAGS,
    // The code cache is in the shared temporary folder, where another user could put code for the launcher to run.
    "--no-code-cache",
    `--env-file=${join(ROOT, "scripts/release/default_variables.txt")}`,
  ];
  const flags = [
    ...isStandIn ? (await loadShims()).compilerFlags(LAUNCHER_FLAGS) : currentFlags,
    ...target ? ["--target", target] : [],
  ];
  const command = [
    deno,
    "compile",
    "--no-check",
    ...flags,
    "--include",
    "worker.js",
    "--output",
    output,
    "launcher.js",
  ];
  // A --require hook that is set now would be built into the executable.
  await run(command, { cwd: folder, env: { NODE_OPTIONS: "" } });
}

/** What the compile task's arguments ask for. */
export function plan(args: string[]): { deno: string; builds: { target?: string; output: string }[] } {
  const options = { target: { type: "string" }, all: { type: "boolean" }, deno: { type: "string" } } as const;
  const { target, all, deno = Deno.execPath() } = parseArgs({ args, options }).values;
  if (all && target) throw new Error("Give --target or --all, not both");
  const targets = all ? TARGETS : [target === undefined ? undefined : checkTarget(target)];
  return {
    deno: /[\\/]/.test(deno) ? resolve(Deno.env.get("INIT_CWD") ?? ".", deno) : deno,
    builds: targets.map((target) => ({ target, output: join(ROOT, "dist", builtName(target)) })),
  };
}
