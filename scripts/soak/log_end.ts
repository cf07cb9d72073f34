import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

/** More than any line of these logs. */
const TAIL_BYTES = 1024;

/** The checkpoint that ends the log, if one does, with the number of changes before its cursor. */
export function checkpointAtEnd(log: string): { changes: number; more: boolean } | undefined {
  using file = Deno.openSync(log);
  file.seekSync(Math.max(0, file.statSync().size - TAIL_BYTES), Deno.SeekMode.Start);
  const tail = new Uint8Array(TAIL_BYTES);
  const text = new TextDecoder().decode(tail.subarray(0, file.readSync(tail) ?? 0));
  const match = text.match(/\{"cursor":"\d+_(?:d(\d+))?","org_id":"org_load"(,"more":true)?\}\n$/);
  return match ? { changes: Number(match[1] ?? -1) + 1, more: Boolean(match[2]) } : undefined;
}

export async function untilLogged(log: string, changes: number): Promise<void> {
  const isAtHead = () => isDeepStrictEqual(checkpointAtEnd(log), { changes, more: false });
  for (const end = Date.now() + 30_000; !isAtHead(); await sleep(200)) {
    assert.ok(Date.now() < end, "the log did not reach the head of the feed");
  }
}
