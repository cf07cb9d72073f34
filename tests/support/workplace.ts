/** A git repository, a scratch home and a test record, for programs that run in a network with only loopback. */
import assert from "node:assert/strict";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { settingsFor } from "../../scripts/load/loopback.ts";
import { startInIsolatedNetwork } from "./isolated_network.ts";
import { exits, run, scratch, textOf } from "./process.ts";

/** The network is new, so any port is free. */
const PORT = 8765;
export const ORIGIN = `http://127.0.0.1:${PORT}`;

/** Serves the record in a new network. A Unix socket leads back to this process, where tests change it. */
async function serveIsolated(stack, handle, socket) {
  const stop = new AbortController();
  // A stalled request ends in an error once its caller gives up.
  const onError = () => new Response(null, { status: 500 });
  Deno.serve({ path: socket, signal: stop.signal, onListen() {}, onError }, handle);
  stack.defer(() => stop.abort());

  return stack.use(await startInIsolatedNetwork(import.meta.filename, socket)).enter;
}

/** Programs are found in `home`/bin, then on `PATH`. `intercept` may answer a request in place of the record. */
export async function workplace(PATH, intercept = (_request) => undefined) {
  await using stack = new AsyncDisposableStack();
  const record = createTestRecord();
  const { path: home } = stack.use(scratch());
  const path = join(home, "project");
  const handle = (request) => intercept(request) || record.fetch(request);
  const enter = await serveIsolated(stack, handle, join(home, "record.sock"));
  const settings = settingsFor(PORT, { token: record.token });

  /** A variable that is undefined in `env` is left out. */
  function exec(command, { env = {}, cwd = path } = {}) {
    const variables = Object.entries({ HOME: home, PATH: `${home}/bin:${PATH}`, ...settings, ...env })
      .filter(([, value]) => value !== undefined).map((pair) => pair.join("="));
    return run(command, { program: [...enter, "env", "-i", ...variables], cwd });
  }
  const sh = (script, options) => exec(["sh", "-c", script], options);
  const read = (name) => Deno.readTextFile(join(path, name));
  async function write(name, text, options) {
    await Deno.mkdir(dirname(join(path, name)), { recursive: true });
    await Deno.writeTextFile(join(path, name), text, options);
  }
  async function pin(question, file = "decisions.lock") {
    await Deno.mkdir(dirname(join(path, file)), { recursive: true });
    exits(await exec(["decisionscope", "pin", question, `--file=${file}`]), 0);
  }

  await write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  await write("deploy", "#!/bin/sh\necho deployed\n", { mode: 0o755 });
  exits(await sh("git init --initial-branch=main && git add . && git commit -m Start"), 0);
  const owned = stack.move();
  return {
    record,
    settings,
    home,
    path,
    exec,
    sh,
    read,
    write,
    pin,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Checks a workflow from the manual with actionlint, and runs it with act against the test record. */
export async function runWorkflow(
  place,
  workflow,
  { token = place.record.token, flags = [], env = {} } = {},
) {
  const example = "https://record.example/api/mcp";
  assert.ok(workflow.includes(example), "The workflow would call the hosted service");
  const file = join(place.home, "workflow.yml");
  await Deno.writeTextFile(file, workflow.replace(example, place.settings.RITHMO_MCP_URL));
  exits(await place.exec(["actionlint", file]), 0);

  const { code, stdout, stderr } = await place.exec([
    ...["act", "--workflows", file, "--platform", "ubuntu-latest=-self-hosted"],
    ...["--action-offline-mode", "--no-cache-server", "--container-daemon-socket=-"],
    ...["--secret", "GITHUB_TOKEN=none", ...token ? ["--secret", `RITHMO_MCP_TOKEN=${token}`] : []],
    ...flags,
  ], { env: { ACT_DISABLE_VERSION_CHECK: "1", RITHMO_MCP_TOKEN: undefined, ...env } });
  return { code, stdout: stdout + stderr, stderr: "" };
}

if (import.meta.main) {
  createServer((client) => {
    const record = connect(Deno.args[0]).on("error", () => client.destroy());
    client.on("error", () => record.destroy()).pipe(record).pipe(client);
  }).listen(PORT, "127.0.0.1", () => console.log("listening"));
  // The end of stdin stops it, so it cannot outlive the test.
  await textOf(Deno.stdin.readable);
  Deno.exit();
}
