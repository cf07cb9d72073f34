/** Starts the programs under measurement, and reads what they use from Linux's /proc. */
import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { run } from "../shell.ts";

export interface Program {
  command: string[];
  env: Record<string, string>;
}

export interface Finished {
  code: number | null;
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

export function start({ command: [program, ...args], env }: Program, stdio: StdioOptions): ChildProcess {
  return spawn(program, args, { env, stdio, cwd: env.HOME });
}

/** Runs a program to its end. `from` and `into` are files for its stdin and stdout. */
export async function finish(
  program: Program,
  { from, into, limitMs = 300_000 }: { from?: string; into?: string; limitMs?: number } = {},
): Promise<Finished> {
  const files = [from && openSync(from, "r"), into && openSync(into, "w")];
  const began = performance.now();
  const child = start(program, [files[0] || "ignore", files[1] || "pipe", "pipe"]);
  const seen = { stdout: "", stderr: "", peakMiB: 0 };
  child.stdout?.setEncoding("utf8").on("data", (text: string) => seen.stdout += text);
  child.stderr?.setEncoding("utf8").on("data", (text: string) => seen.stderr += text);
  const sampler = setInterval(() => seen.peakMiB = Math.max(seen.peakMiB, memoryMiB(child, "VmHWM")), 20);
  const limit = setTimeout(() => child.kill("SIGKILL"), limitMs);
  const [code] = await once(child, "close");
  const ms = performance.now() - began;
  clearInterval(sampler);
  clearTimeout(limit);
  for (const file of files) if (file) closeSync(file);
  return { code, ms, ...seen };
}

/** Resident memory now (VmRSS) or at its peak (VmHWM). A process that has ended has 0. */
export function memoryMiB({ pid }: ChildProcess, field: "VmRSS" | "VmHWM"): number {
  const status = whileAlive(() => Deno.readTextFileSync(`/proc/${pid}/status`));
  return Number(status?.match(new RegExp(`${field}:\\s*(\\d+)`))?.[1] ?? 0) / 1024;
}

export function openSockets({ pid }: ChildProcess): number {
  const targets = [...Deno.readDirSync(`/proc/${pid}/fd`)]
    .map(({ name }) => whileAlive(() => Deno.readLinkSync(`/proc/${pid}/fd/${name}`)));
  return targets.filter((target) => target?.startsWith("socket:")).length;
}

/** An entry in /proc can vanish between being listed and being read. */
function whileAlive<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
