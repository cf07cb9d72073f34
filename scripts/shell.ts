/** What the scripts share: where the project is, and how to run another program. */
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
}

/** Runs a program to its end and returns its stdout. One that is missing or fails is an error. */
export async function run([program, ...args]: string[], options: RunOptions = {}): Promise<string> {
  let output;
  try {
    output = await new Deno.Command(program, { args, ...options }).output();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Error(`${program} is needed, and is not installed or not on the PATH`);
  }
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!output.success) {
    throw new Error(`${[program, ...args].join(" ")} exited ${output.code}\n${stdout}${stderr}`);
  }
  return stdout;
}

export async function emptyFolder(path: string): Promise<string> {
  await rm(path, { recursive: true, force: true });
  await Deno.mkdir(path, { recursive: true });
  return path;
}

/** A temporary folder, by its real path. On Windows, `TEMP` may be a short name, which Deno's permissions do not match. */
export function scratch(): { path: string } & Disposable {
  const path = Deno.realPathSync(Deno.makeTempDirSync());
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** Runs a script's work, and turns a failure into its message and exit code 1. */
export async function runScript(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`Error: ${(error as Error).message}`);
    Deno.exit(1);
  }
}

/** The command line from source, with the narrowest permissions that reach a loopback endpoint. */
export const FROM_SOURCE = [
  Deno.execPath(),
  "run",
  "--no-prompt",
  "--allow-net=127.0.0.1",
  "--allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL",
  join(ROOT, "cli.ts"),
];

/** The same with permissions for the current folder, for git and for the home. */
export const FROM_SOURCE_WITH_FILES = FROM_SOURCE.toSpliced(
  -1,
  0,
  "--allow-read=.",
  "--allow-write=.",
  "--allow-run=git",
  "--allow-sys=homedir",
);
