import assert from "node:assert/strict";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

/** Fails unless the file holds the first `total` changes, each once and in order. */
export async function checkLog(path: string, total: number): Promise<void> {
  let seen = 0;
  for await (const line of createInterface({ input: createReadStream(path) })) {
    const { change } = JSON.parse(line);
    if (change) assert.equal(change.answer, `Decision ${seen++}`, "a change is lost or repeated");
  }
  assert.equal(seen, total, "the log is not complete");
}
