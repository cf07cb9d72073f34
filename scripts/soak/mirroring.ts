import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkLog } from "../load/check_log.ts";
import { finish, type Program, start } from "../load/processes.ts";
import { rounded } from "../load/report.ts";
import { FaultyEndpoint } from "./faulty_endpoint.ts";
import { checkpointAtEnd, untilLogged } from "./log_end.ts";

const ROUNDS = 60;
/** Long enough for a new run to start and reach the lock. */
const START_MS = 300;
/** A run may end by itself if it is locked out, or if a fault outlasts the retries of its first calls. */
const EXPECTED_FAILURE = /locked by another run|HTTP (404|429|503)|timed out|session|connection|stream/i;

/** Runs of `mirror --follow` are killed as they write, each with a rival waiting, while one request in ten fails. */
export async function soakMirror({ command, env }: Program): Promise<string> {
  using endpoint = new FaultyEndpoint();
  const log = join(env.HOME, "mirror.ndjson");
  await Deno.writeTextFile(log, "");
  const once = {
    command: [...command, "mirror", log, "--timeout", "1"],
    env: { ...env, ...await endpoint.listen() },
  };
  await using runs = new AsyncDisposableStack();
  function follow() {
    const child = runs.use(
      start({ ...once, command: [...once.command, "--follow", "--interval", "0.1"] }, {}),
    );
    return { child, output: child.output() };
  }

  endpoint.failureRate = 0.1;
  let [kills, unfinishedPages] = [0, 0];
  let holder = follow();
  for (let round = 0; round < ROUNDS; round++) {
    await sleep(START_MS);
    const rival = follow();
    await sleep(START_MS);
    endpoint.changes += 500 + round * 37 % 450;
    await untilWritten(log, holder.output);
    if (await kill(holder)) {
      kills++;
      if (checkpointAtEnd(log) === undefined) unfinishedPages++;
    }
    holder = rival;
  }
  await kill(holder);
  assert.ok(kills >= ROUNDS / 2, `Only ${kills} of ${ROUNDS} runs lived until they were killed`);
  assert.ok(unfinishedPages > 0, "No kill came between a page and its checkpoint, so no repair was tried");

  // With no faults, nothing but the lock can stop a run.
  endpoint.failureRate = 0;
  endpoint.changes++;
  const last = follow();
  await untilLogged(log, endpoint.changes);
  const lockedOut = await finish(once);
  assert.equal(lockedOut.code, 1, "a second run was not locked out");
  assert.match(lockedOut.stderr, /locked by another run/);
  last.child.kill("SIGTERM");
  assert.equal((await last.output).code, 143, "mirror did not end cleanly on SIGTERM");

  await checkLog(log, endpoint.changes);
  return `${rounded(endpoint.changes)} changes, each once; ${kills} kills`;
}

/** Resolves as soon as the log's size changes, or the run has ended. */
async function untilWritten(log: string, ended: Promise<unknown>): Promise<void> {
  let hasEnded = false;
  ended.then(() => hasEnded = true);
  const { size } = Deno.statSync(log);
  for (const end = Date.now() + 30_000; !hasEnded && Deno.statSync(log).size === size; await sleep(0)) {
    assert.ok(Date.now() < end, "mirror stopped writing");
  }
}

/** False if the run had ended by itself. */
async function kill(
  { child, output }: { child: Deno.ChildProcess; output: Promise<Deno.CommandOutput> },
): Promise<boolean> {
  try {
    child.kill("SIGKILL");
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof Deno.errors.NotFound)) throw error;
  }
  const { signal, code, stderr } = await output;
  if (signal === "SIGKILL") return true;
  const message = new TextDecoder().decode(stderr);
  assert.ok(code === 1 && EXPECTED_FAILURE.test(message), `mirror exited ${code}: ${message}`);
  return false;
}
