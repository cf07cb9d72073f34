/** Checks some of a project's pins, as `verify` does, but collects every failure instead of throwing it. */
import type { Client } from "../client/client.ts";
import { causeKey, checkPin, type PinCheck } from "../pins/check.ts";
import type { Pin } from "../pins/pin.ts";
import { checkAgainstRecord } from "../pins/verify.ts";
import { asFailure, type DecisionscopeError } from "../support/errors.ts";
import { folderNames, type PinSource } from "./project.ts";

export interface Survey {
  decisions: { check: PinCheck; folders: string[] }[];
  /** Why a file or a pin could not be checked. Each cause is there once. */
  errors: DecisionscopeError[];
}

export interface RecordAccess {
  /** Throws if the settings are wrong. */
  client(): Client;
  /** What is left of the whole run's time. */
  remainingMs(): number;
}

export async function survey(sources: PinSource[], root: string, record: RecordAccess): Promise<Survey> {
  const errors = [];
  const entries: { pin: Pin; folders: string[] }[] = [];
  for (const source of sources) {
    try {
      const folders = folderNames(source, root);
      for (const { pin } of (await source.read()).requirePins()) entries.push({ pin, folders });
    } catch (error) {
      errors.push(asFailure(error));
    }
  }
  const checks = await checkAll(entries.map(({ pin }) => pin), record);
  for (const check of checks) if (check.state === "error") errors.push(check.error);
  return {
    decisions: entries.map(({ folders }, index) => ({ check: checks[index], folders })),
    errors: [...new Map(errors.map((error) => [causeKey(error), error])).values()],
  };
}

async function checkAll(pins: Pin[], { client, remainingMs }: RecordAccess): Promise<PinCheck[]> {
  if (pins.length === 0) return [];
  try {
    return (await checkAgainstRecord(client(), pins, { deadlineMs: Math.max(1, remainingMs()) })).checks;
  } catch (error) {
    const failure = asFailure(error);
    return pins.map((pin) => checkPin(pin, failure, undefined));
  }
}
