/** Checks pin files against the record, and collects what every report needs. */
import { isBlocking, type Organization, type PinCheck } from "../../pins/check.ts";
import { queryKey, termsKey } from "../../pins/pin.ts";
import type { PinEntry, PinFile } from "../../pins/pin_file.ts";
import { checkAgainstRecord } from "../../pins/verify.ts";
import { EXIT } from "../../support/exit_codes.ts";
import type { Context } from "../context/command.ts";
import { Progress } from "../render/progress.ts";
import { type NextStep, nextSteps } from "./next_step.ts";

export interface CheckedPin extends PinEntry {
  /** Undefined for stdin. */
  file?: string;
  place: string;
  isOnlyPinInFile?: boolean;
  check: PinCheck;
  /** The place of a pin that has the same query and a different answer. */
  conflictsWith?: string;
  next?: NextStep[];
}

export interface GateReport {
  pins: CheckedPin[];
  /** The record's host. */
  host: string;
  organization: Organization;
  /** The submodules whose pins were left out. */
  submodules: string[];
  globals: Context["globals"];
}

export async function checkPins(
  files: PinFile[],
  { io, client, endpoint, globals, prepared }: Context,
  options: Parameters<typeof checkAgainstRecord>[2],
): Promise<GateReport> {
  const entries = files.flatMap(({ name, entries }) =>
    entries.map((entry) => ({ ...placed(entry, name), isOnlyPinInFile: entries.length === 1 }))
  );
  const progress = new Progress(io.stderr);
  const { checks, organization } = await checkAgainstRecord(client(), entries.map(({ pin }) => pin), {
    ...options,
    onRetry: progress.onRetry,
    onProgress: (done, total) => progress.update(`Checked ${done} of ${total}`),
  }).finally(() => progress.replaceWith());

  const conflictOf = conflictFinder(entries);
  const pins = await Promise.all(entries.map(async (entry, index) => {
    const check = checks[index];
    if (check.state === "stands") return { ...entry, check };
    const next = await nextSteps(check, { file: entry.file, globals });
    return { ...entry, check, conflictsWith: conflictOf(entry), next };
  }));
  const host = globals.demo ? "the demo" : endpoint().host;
  return { pins, host, organization, submodules: prepared.pinFiles!.submodules, globals };
}

type PlacedPin = Omit<CheckedPin, "check">;

export function placed(entry: PinEntry, file?: string): PlacedPin {
  return { ...entry, file, place: file === undefined ? `line ${entry.line}` : `${file}:${entry.line}` };
}

function conflictFinder(entries: PlacedPin[]): (entry: PlacedPin) => string | undefined {
  // Of two different answers to a query, at least one differs from any pin's.
  const answersByQuery = new Map<string, PlacedPin[]>();
  for (const [key, pins] of Map.groupBy(entries, ({ pin }) => queryKey(pin.query))) {
    const answers = Map.groupBy(pins, ({ pin }) => termsKey(pin));
    answersByQuery.set(key, [...answers.values()].slice(0, 2).map(([first]) => first));
  }
  return ({ pin }) =>
    answersByQuery.get(queryKey(pin.query))!.find((other) => termsKey(other.pin) !== termsKey(pin))?.place;
}

export function exitCodeOf(pins: CheckedPin[]): number {
  if (pins.some(({ check }) => isBlocking(check))) return EXIT.doNotProceed;
  return pins.some(({ check }) => check.state === "error") ? EXIT.failed : EXIT.ok;
}

/** Whether some pins do not stand, and each of them only has a transient error. */
export function isOutage(pins: CheckedPin[]): boolean {
  const failing = pins.filter(({ check }) => check.state !== "stands");
  return failing.length > 0 && failing.every(({ check }) => check.state === "error" && check.error.retryable);
}
