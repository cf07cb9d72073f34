/** Tries the commands that name files, in a program that was installed or unpacked. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { ON_LOOPBACK, settingsFor } from "../load/loopback.ts";
import { run } from "../shell.ts";

const [PINS, LOG, SERVICE] = ["my pins.lock", "changes.ndjson", "web shop"];

/** Runs `program` in `folder`, which must be empty. It asks for every format, since each loads its own packages. */
export async function checkFileCommands(program: string[], folder: string): Promise<void> {
  const record = createTestRecord();
  await using server = Deno.serve(ON_LOOPBACK, record.fetch);
  const env = settingsFor(server.addr.port, { token: record.token });
  const printed = (...args: string[]) => run([...program, ...args], { cwd: folder, env });

  await run(["git", "init"], { cwd: folder });
  await Deno.mkdir(join(folder, SERVICE));
  for (const file of [PINS, `${SERVICE}/decisions.lock`]) {
    await printed("pin", "Are we shipping dark mode?", "--file", file);
  }
  assert.match(await printed("verify", "."), /stands.*web shop\/decisions\.lock:1/);
  assert.match(await printed("verify", PINS), /stands.*my pins\.lock:1/);
  assert.match(await printed("verify", PINS, "--format", "junit"), /<testsuites .*tests="1" failures="0"/);
  await printed("mirror", LOG);

  record.supersede("dark mode", { answer: "Postpone dark mode." });
  await assert.rejects(printed("verify", PINS, "--format", "markdown"), /exited 3\n#[^]*Postpone/);
  await assert.rejects(printed("verify", "."), /exited 3/);
  await printed("pin", "--refresh", "--accept-all", ".", PINS);
  assert.match(await printed("verify", ".", PINS), /2 pins checked/);

  await printed("mirror", LOG);
  assert.match(await printed("list"), /Postpone dark mode/);
  assert.match(
    await printed("list", "--log", LOG, "--format", "csv"),
    /decision_id,[^]*,Postpone dark mode\.,/,
  );
  assert.match(await printed("list", "--log", LOG, "--format", "markdown"), /^- .*`Postpone dark mode\.`/m);
  assert.deepEqual([...Deno.readDirSync(folder)].map(({ name }) => name).sort(), [
    ".git",
    LOG,
    PINS,
    SERVICE,
  ]);
}
