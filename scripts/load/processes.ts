/** Starts the programs under measurement, and reads what they use from Linux's /proc. */
import { join } from "node:path";
import { tryOrUndefined } from "../../lib/support/paths.ts";
import { run } from "../shell.ts";

export interface Program {
  command: string[];
  env: Record<string, string>;
}

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
  ms: number;
  peakMiB: number;
}

/** A temporary folder, and an environment that holds nothing of the caller's but its PATH and Deno's cache. */
export async function workspace(): Promise<
  { folder: string; env: Record<string, string> } & AsyncDisposable
> {
  if (Deno.build.os !== "linux") {
    throw new Error("This task reads memory and sockets from /proc, so it needs Linux");
  }
  const folder = await Deno.makeTempDir({ prefix: "decisionscope-" });
  const home = join(folder, "home");
  await Deno.mkdir(home);
  const { denoDir } = JSON.parse(await run([Deno.execPath(), "info", "--json"]));
  const env = { PATH: Deno.env.get("PATH") ?? "", HOME: home, DENO_DIR: denoDir, DENO_NO_UPDATE_CHECK: "1" };
  return { folder, env, [Symbol.asyncDispose]: () => Deno.remove(folder, { recursive: true }) };
}

/** Nothing that these tasks start may outlive this, so that a hang becomes a failure. */
const LIMIT_MS = 300_000;

export function start(
  { command: [program, ...args], env }: Program,
  streams: Deno.CommandOptions,
): Deno.ChildProcess {
  const options = { args, env, clearEnv: true, cwd: env.HOME, signal: AbortSignal.timeout(LIMIT_MS) };
  return new Deno.Command(program, {
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    ...options,
    ...streams,
  }).spawn();
}

/** The program with files for its stdin and stdout. */
export function redirected(
  { command, env }: Program,
  { from, into }: { from?: string; into?: string },
): Program {
  const script = `exec "$@"${from ? ` <"$FROM"` : ""}${into ? ` >"$INTO"` : ""}`;
  return {
    command: ["sh", "-c", script, "sh", ...command],
    env: { ...env, FROM: from ?? "", INTO: into ?? "" },
  };
}

/** Runs a program to its end. */
export async function finish(program: Program): Promise<Finished> {
  const began = performance.now();
  const child = start(program, {});
  let peakMiB = 0;
  const sampler = setInterval(() => peakMiB = Math.max(peakMiB, memoryMiB(child, "VmHWM")), 20);
  const output = await child.output();
  const ms = performance.now() - began;
  clearInterval(sampler);
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code: output.code, stdout, stderr, ms, peakMiB };
}

/** Resident memory now (VmRSS) or at its peak (VmHWM). A process that has ended has 0. */
export function memoryMiB({ pid }: Deno.ChildProcess, field: "VmRSS" | "VmHWM"): number {
  const status = tryOrUndefined(() => Deno.readTextFileSync(`/proc/${pid}/status`));
  return Number(status?.match(new RegExp(`${field}:\\s*(\\d+)`))?.[1] ?? 0) / 1024;
}

/** An entry in /proc can vanish between being listed and being read. */
export function openSockets({ pid }: Deno.ChildProcess): number {
  const targets = [...Deno.readDirSync(`/proc/${pid}/fd`)]
    .map(({ name }) => tryOrUndefined(() => Deno.readLinkSync(`/proc/${pid}/fd/${name}`)));
  return targets.filter((target) => target?.startsWith("socket:")).length;
}
