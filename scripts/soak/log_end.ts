import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** More than any line of these logs. */
const TAIL_BYTES = 1024;

/** The number of changes before the checkpoint that ends the log, or undefined if it ends in something else. */
export function checkpointAtEnd(log: string): number | undefined {
  using file = Deno.openSync(log);
  file.seekSync(Math.max(0, file.statSync().size - TAIL_BYTES), Deno.SeekMode.Start);
  const tail = new Uint8Array(TAIL_BYTES);
  const text = new TextDecoder().decode(tail.subarray(0, file.readSync(tail) ?? 0));
  const changes = text.match(/\{"cursor":"(\d+)_","org_id":"org_load"(,"more":true)?\}\n$/)?.[1];
  return changes === undefined ? undefined : Number(changes);
}

export async function untilLogged(log: string, changes: number): Promise<void> {
  for (const end = Date.now() + 30_000; checkpointAtEnd(log) !== changes; await sleep(200)) {
    assert.ok(Date.now() < end, "the log did not reach the head of the feed");
  }
}
