/** Checks what a program can reach, with a probe in place of its code. The tests and the release both run this. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PIN_FILE_NAME, temporaryPathFor } from "../../lib/support/paths.ts";
import { ON_LOOPBACK, settingsFor } from "../load/loopback.ts";
import { run } from "../shell.ts";

export const PROBE_WORKER = "scripts/probe/worker.js";

type Attempts = Record<string, [kind: string, target: string]>;

interface Probe {
  /** Runs the probe with these arguments and variables, and returns the names of the attempts that were allowed. */
  allowed(args: string[], attempts: Attempts, env?: Record<string, string>): Promise<string[]>;
  folder: string;
}

/** `folder` must be empty. The probe runs in it. */
export function probeOf([program, ...programArgs]: string[], folder: string): Probe {
  async function allowed(args: string[], attempts: Attempts, env = {}): Promise<string[]> {
    const child = new Deno.Command(program, {
      args: [...programArgs, ...args, `--attempts=${btoa(JSON.stringify(attempts))}`],
      cwd: folder,
      env,
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    // For hook, this event makes the launcher look for the pin files.
    await new Blob(['{"hook_event_name":"SessionStart"}']).stream().pipeTo(child.stdin).catch(() => {});
    const outcomes: Record<string, string> = JSON.parse(
      new TextDecoder().decode((await child.output()).stdout),
    );
    for (const [name, outcome] of Object.entries(outcomes)) {
      assert.match(outcome, /^(allowed|denied)$/, `${name}: ${outcome}`);
    }
    return Object.keys(attempts).filter((name) => outcomes[name] === "allowed");
  }
  return { allowed, folder };
}

export async function checkConfinement(probe: Probe): Promise<void> {
  for (const check of [checkNetworkAndEnvironment, checkDefaultAccess, checkFiles]) await check(probe);
}

async function checkNetworkAndEnvironment({ allowed }: Probe): Promise<void> {
  await using configured = Deno.serve(ON_LOOPBACK, () => new Response());
  await using other = Deno.serve(ON_LOOPBACK, () => new Response());
  const [env, otherEnv] = [configured, other].map(({ addr }) =>
    settingsFor(addr.port, { token: "rmcp_probe" })
  );
  const attempts: Attempts = {
    configured: ["fetch", env.RITHMO_MCP_URL],
    other: ["fetch", otherEnv.RITHMO_MCP_URL],
    token: ["variable", "RITHMO_MCP_TOKEN"],
    thirdVariable: ["variable", "HOME"],
    subprocess: ["run", Deno.execPath()],
    askedAgain: ["request", "net"],
  };
  assert.deepEqual(await allowed(["whoami"], attempts, env), ["configured", "token"]);
  for (const RITHMO_MCP_URL of [" ", env.RITHMO_MCP_URL.replace("//", "//me@")]) {
    assert.deepEqual(await allowed(["whoami"], attempts, { RITHMO_MCP_URL }), ["token"]);
  }
}

/** What Deno allows with no flag. The last attempt shows that the probe can succeed. */
export async function checkDefaultAccess({ allowed }: Probe): Promise<void> {
  const attempts: Attempts = {
    esm: ["importFrom", "esm.sh:443"],
    github: ["importFrom", "raw.githubusercontent.com:443"],
    caches: ["global", "caches"],
    localStorage: ["global", "localStorage"],
    kv: ["denoApi", "openKv"],
    console: ["global", "console"],
  };
  assert.deepEqual(await allowed(["whoami"], attempts), ["console"]);
}

export async function checkFiles({ allowed, folder }: Probe): Promise<void> {
  const [file, neighbour, inFolder] = ["a, b.lock", "neighbour.lock", join("sub", PIN_FILE_NAME)];
  await Deno.mkdir(join(folder, "sub"));
  await run(["git", "init", folder]);
  for (const name of [file, neighbour, inFolder]) await Deno.writeTextFile(join(folder, name), "");
  const attempts: Attempts = {
    readFile: ["read", file],
    writeFile: ["write", file],
    writeTemporary: ["write", temporaryPathFor(file)],
    readNeighbour: ["read", neighbour],
    writeNeighbour: ["write", neighbour],
    createFile: ["write", "new"],
    readInFolder: ["read", inFolder],
    writeInFolder: ["write", inFolder],
    listHere: ["list", "."],
    listFolder: ["list", "sub"],
    askedAgain: ["request", "read"],
    runGit: ["run", "git"],
    askedToRun: ["request", "run"],
    findHome: ["home", ""],
  };
  const expectations: [string[], string[]][] = [
    [["verify", file], []],
    [["hook"], []],
    [["pin", "--refresh", "."], ["readInFolder", "writeInFolder"]],
    [["hook", file], []],
    [["pin", "--refresh", file], ["readFile", "writeFile", "writeTemporary"]],
    [["list", "--log", file], ["readFile"]],
    [["mirror", file], ["readFile", "writeFile"]],
    [["mirror", `${file}/`], []],
    [["pin", neighbour, "--file", file], ["readFile", "writeFile", "writeTemporary"]],
    ...[["verify", "sub"], ["verify", "."], ["mirror", "sub"], ["pin", "q", "--file", "sub"], [
      "list",
      "--log=sub",
    ]]
      .map((args): [string[], string[]] => [args, []]),
    ...[[], ["mcp"], ["verify"], ["pin", file], ["ask", file, "--file", file], ["query_decision", file], [
      "whoami",
    ], ["drain"]]
      .map((args): [string[], string[]] => [args, []]),
  ];
  for (const [args, expected] of expectations) {
    assert.deepEqual(await allowed(args, attempts), expected, args.join(" "));
  }
}

/** Whether `import()` can load a file that the probe may not read. */
export async function importsFromDisk({ allowed, folder }: Probe): Promise<boolean> {
  const path = join(folder, "secret.json");
  await Deno.writeTextFile(path, "{}");
  return (await allowed(["whoami"], { import: ["import", pathToFileURL(path).href] })).length > 0;
}
