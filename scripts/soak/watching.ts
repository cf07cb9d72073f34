import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkLog } from "../../tooling/load/check_log.ts";
import { type Program, redirected, start } from "../../tooling/load/processes.ts";
import { FaultyEndpoint } from "./faulty_endpoint.ts";

const ARRIVALS = 600;

/** `watch` logs every change once while they arrive in bursts and one request in ten fails. */
export async function soakWatch({ command, env }: Program): Promise<string> {
  using endpoint = new FaultyEndpoint();
  const log = join(env.HOME, "watch.ndjson");
  await Deno.writeTextFile(log, "");
  // With no retries every fault reaches watch's own loop.
  const args = ["watch", "--since", "0_", "--interval", "0.1", "--timeout", "1", "--retries", "0"];
  const program = { command: [...command, ...args], env: { ...env, ...await endpoint.listen() } };
  await using watcher = start(redirected(program, { into: log }), { stdout: "null", stderr: "null" });

  async function untilLogged(): Promise<void> {
    const checkpoint = `{"cursor":"${endpoint.changes}_","org_id":"org_load"}\n`;
    for (
      const end = Date.now() + 30_000;
      !(await Deno.readTextFile(log)).endsWith(checkpoint);
      await sleep(200)
    ) {
      assert.ok(Date.now() < end, "watch did not reach the head");
    }
  }
  await untilLogged();
  endpoint.failureRate = 0.1;
  for (let arrival = 0; arrival < ARRIVALS; arrival++) {
    endpoint.changes += arrival * 37 % 450;
    await sleep(50);
  }
  await untilLogged();
  watcher.kill("SIGTERM");
  assert.equal((await watcher.status).signal, "SIGTERM", "watch had stopped by itself");
  await checkLog(log, endpoint.changes);
  const faults = Object.values(endpoint.faults).reduce((sum, times) => sum + times);
  return `${endpoint.changes} changes, each once and in order, through ${faults} faults in ${endpoint.requests} requests`;
}
