import assert from "node:assert/strict";
import { formatPin } from "../../mod.ts";
import { answerTo } from "./payloads.ts";
import type { Finished } from "./processes.ts";

/** Writes pins of different questions, all of which stand on the load endpoints. */
export function writePins(path: string, pins: number): Promise<void> {
  const lines = Array.from({ length: pins }, (_, n) => `q${n}`)
    .map((question) =>
      formatPin({ pin: 1, query: { question }, answer: answerTo(question), conditions: null })
    );
  return Deno.writeTextFile(path, lines.join("\n"));
}

export function checkAllStand({ code, stdout, stderr }: Finished, pins: number): void {
  assert.equal(code, 0, `verify exited ${code}: ${stderr}`);
  assert.equal(stdout.match(/^✓ stands/gm)?.length, pins, "verify did not report every pin");
}
