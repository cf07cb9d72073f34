/** Checks the pins that apply to an event, as `verify` does, but collects every failure instead of throwing it. */
import type { Client } from "../client/client.ts";
import { isInside, nameFrom } from "../support/paths.ts";
import type { PinScope } from "../startup/hook/scope.ts";
import type { LoadedFile } from "../startup/pin_files/read_from_disk.ts";
import { readerOf } from "../support/lines.ts";
import { causeKey, checkPin, type PinCheck } from "../pins/check.ts";
import type { Pin } from "../pins/pin.ts";
import { PinBudget, PinFile } from "../pins/pin_file.ts";
import { checkAgainstRecord } from "../pins/verify.ts";
import { asFailure, type DecisionscopeError, fromPlainError } from "../support/errors.ts";

export interface Decision {
  check: PinCheck;
  folders: string[];
  /** Whether it is pinned in or above the folder of the edit or the push. */
  governsAction: boolean;
}

export interface ScopeReport {
  /** Where the names of the folders start. */
  root: string;
  decisions: Decision[];
  /** Why a file or a pin could not be checked. Each cause is there once. */
  errors: DecisionscopeError[];
}

export interface RecordAccess {
  /** Throws if the settings are wrong. */
  client(): Client;
  /** When the time for the check is up. */
  endsAt: number;
}

export async function checkScope(scope: PinScope, record: RecordAccess): Promise<ScopeReport> {
  const { root, files, failures } = scope;
  const errors = failures.map(fromPlainError);
  const entries: { pin: Pin; folders: string[]; governsAction: boolean }[] = [];
  const budget = new PinBudget();
  // Those that govern the action come first, in case the time runs out.
  for (const file of files.toSorted((a, b) => Number(b.governsAction) - Number(a.governsAction))) {
    try {
      const folders = folderNames(file, root);
      const parsed = await PinFile.read(readerOf(file.bytes), file.name, budget);
      for (const { pin } of parsed.requirePins()) {
        entries.push({ pin, folders, governsAction: file.governsAction });
      }
    } catch (error) {
      errors.push(asFailure(error));
    }
  }
  const checks = await checkAll(entries.map(({ pin }) => pin), record);
  const decisions = entries.map(({ folders, governsAction }, index) => (
    { check: checks[index], folders, governsAction }
  ));
  for (const decision of decisions) {
    const { check } = decision;
    if (check.state !== "error") continue;
    // A large repository would otherwise get a notice at every push of a working branch.
    if (check.error.code !== "timeout" || canBlock(decision, scope)) errors.push(check.error);
  }
  return { root, decisions, errors: [...new Map(errors.map((error) => [causeKey(error), error])).values()] };
}

export function canBlock({ governsAction }: Decision, { shipsNothing }: PinScope): boolean {
  return governsAction || !shipsNothing;
}

function folderNames({ folders }: LoadedFile, root: string): string[] {
  const inside = folders.filter((folder) => isInside(root, folder));
  return [...new Set(inside.length > 0 ? inside.map((folder) => nameFrom(root, folder)) : folders)];
}

async function checkAll(pins: Pin[], { client, endsAt }: RecordAccess): Promise<PinCheck[]> {
  if (pins.length === 0) return [];
  try {
    const deadlineMs = Math.max(1, Math.round(endsAt - Date.now()));
    return (await checkAgainstRecord(client(), pins, { deadlineMs })).checks;
  } catch (error) {
    const failure = asFailure(error);
    return pins.map((pin) => checkPin(pin, failure, undefined));
  }
}
