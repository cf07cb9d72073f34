import assert from "node:assert/strict";
import { dirname } from "node:path";
import { formatPin, type Pin } from "../../mod.ts";
import { answerTo, ORG_ID } from "./payloads.ts";
import type { Finished } from "./processes.ts";

/** A pin that stands on the load endpoints. */
export function standingPin(question: string): Pin {
  const terms = { answer: answerTo(question), conditions: null };
  return { pin: 2, query: { question }, ...terms, org_id: ORG_ID, id: `id of ${question}` };
}

export function standingPins(length: number, topic = "question"): Pin[] {
  return Array.from({ length }, (_, n) => standingPin(`${topic} ${n}`));
}

export const edited = (pin: Pin): Pin => ({ ...pin, answer: "An earlier answer" });

export const pinText = (pins: Pin[]): string => pins.map((pin) => `${formatPin(pin)}\n`).join("");

export async function writePins(path: string, pins: Pin[]): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true });
  await Deno.writeTextFile(path, pinText(pins));
}

export function checkAllStand({ code, stdout, stderr }: Finished, pins: number): void {
  assert.equal(code, 0, `verify exited ${code}: ${stderr}`);
  assert.equal(stdout.match(/^✓ stands/gm)?.length, pins, "verify did not report every pin");
}
