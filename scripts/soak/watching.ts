import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkLog } from "../load/check_log.ts";
import { type Program, redirected, start } from "../load/processes.ts";
import { rounded } from "../load/report.ts";
import { FaultyEndpoint } from "./faulty_endpoint.ts";
import { untilLogged } from "./log_end.ts";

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

  await untilLogged(log, endpoint.changes);
  endpoint.failureRate = 0.1;
  for (let arrival = 0; arrival < ARRIVALS; arrival++) {
    endpoint.changes += arrival * 37 % 450;
    await sleep(50);
  }
  await untilLogged(log, endpoint.changes);
  watcher.kill("SIGTERM");
  assert.equal((await watcher.status).code, 143, "watch did not run until SIGTERM, and then end cleanly");
  await checkLog(log, endpoint.changes);
  return `${rounded(endpoint.changes)} changes, each once`;
}
