/** The program as a real process. */
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import assert from "node:assert/strict";
import { FROM_SOURCE } from "../../scripts/shell.ts";
import "./environment.ts";

/** What Deno needs to start, and to find its cache and git. Nothing else is passed on, least of all a real token. */
const KEPT = [
  "PATH",
  "HOME",
  "DENO_DIR",
  "XDG_CACHE_HOME",
  "SystemRoot",
  "PATHEXT",
  "LOCALAPPDATA",
  "USERPROFILE",
];
export const BASE_ENV = {
  ...Object.fromEntries(KEPT.filter((name) => Deno.env.has(name)).map((name) => [name, Deno.env.get(name)])),
  DENO_NO_UPDATE_CHECK: "1",
};

/** Another home, with the same cache for Deno. */
export function homeAt(HOME) {
  const cache = Deno.build.os === "darwin" ? "Library/Caches" : ".cache";
  const usual = `${BASE_ENV.XDG_CACHE_HOME ?? `${BASE_ENV.HOME}/${cache}`}/deno`;
  return { HOME, DENO_DIR: BASE_ENV.DENO_DIR ?? usual };
}

export function spawn(args, { env = {}, program = FROM_SOURCE, cwd = undefined } = {}) {
  return new Deno.Command(program[0], {
    args: [...program.slice(1), ...args],
    env: { ...BASE_ENV, ...env },
    clearEnv: true,
    cwd,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    signal: AbortSignal.timeout(120_000),
  }).spawn();
}

export const textOf = (stream) => new Response(stream).text();

export async function run(args, { stdin = "", ...options } = {}) {
  const child = spawn(args, options);
  // A program that refuses its arguments never reads.
  const written = new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  const [stdout, stderr, { code }] = await Promise.all([
    textOf(child.stdout),
    textOf(child.stderr),
    child.status,
    written,
  ]);
  return { code, stdout, stderr };
}

/** Runs a bash script in which `"$@"` is the program. */
export function bash(script, { program = FROM_SOURCE, ...options } = {}) {
  return run(["-c", script, "bash", ...program], { program: ["bash"], ...options });
}

export function exits(printed, code) {
  assert.equal(
    printed.code,
    code,
    `exit ${printed.code}, wanted ${code}\n${printed.stdout}${printed.stderr}`,
  );
  return printed;
}

/** A failure has its exit code, nothing on stdout, the cause on stderr, and no stack trace. */
export function fails(printed, code, says) {
  assert.equal(exits(printed, code).stdout, "");
  assert.match(printed.stderr, says);
  assert.doesNotMatch(printed.stderr, /^\s+at |unexpected failure/m);
  return printed;
}

/** The official client, with the tools listed so that it checks each result against their schemas. */
export async function officialClient([command, ...args], env, { cwd = undefined, name = "test" } = {}) {
  const client = new Client({ name, version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({ command, args, env: { ...BASE_ENV, ...env }, cwd, stderr: "ignore" }),
  );
  const { tools } = await client.listTools();
  const call = (name, args) => client.callTool({ name, arguments: args });
  return { client, tools, call, [Symbol.asyncDispose]: () => client.close() };
}

export { scratch } from "../../scripts/shell.ts";

export async function until(holds) {
  for (
    const end = Date.now() + 30_000;
    !await holds();
    await new Promise((resolve) => setTimeout(resolve, 5))
  ) {
    assert.ok(Date.now() < end, `never came true: ${holds}`);
  }
}

/** Fails if `work` ends sooner than a wait that it owes. Timers may fire a moment early. */
export async function takesAtLeast(ms, work) {
  const began = performance.now();
  await work();
  assert.ok(performance.now() - began >= ms - 10, `it did not wait ${ms} ms`);
}
