/** Checks pin files against the record, and collects what every report needs. */
import { isSameTerms, queryKey } from "../../pins/pin.ts";
import type { PinEntry, PinFile } from "../../pins/pin_file.ts";
import { type PinCheck, verify, type VerifyOptions } from "../../pins/verify.ts";
import { type Context, EXIT } from "../command.ts";
import { Progress } from "../render/progress.ts";
import { type NextStep, nextStep } from "./next_step.ts";

export interface CheckedPin extends PinEntry {
  /** Undefined for stdin. */
  file?: string;
  place: string;
  check: PinCheck;
  /** The place of a pin that has the same query and a different answer. */
  conflictsWith?: string;
  next?: NextStep;
}

export async function checkPins(
  files: PinFile[],
  { io, client, globals }: Context,
  options: Pick<VerifyOptions, "concurrency" | "deadlineMs">,
): Promise<CheckedPin[]> {
  const entries = files.flatMap((pins) =>
    pins.requirePins().map((entry) => (
      {
        ...entry,
        file: pins.name,
        place: pins.name === undefined ? `line ${entry.line}` : `${pins.name}:${entry.line}`,
      }
    ))
  );
  const progress = new Progress(io.stderr);
  const checks = await verify(client(), entries.map(({ pin }) => pin), {
    ...options,
    onRetry: progress.onRetry,
    onProgress: (done, total) => progress.update(`Checked ${done} of ${total}`),
  }).finally(() => progress.replaceWith());

  const byQuery = Map.groupBy(entries, ({ pin }) => queryKey(pin.query));
  return Promise.all(entries.map(async (entry, index) => {
    const check = checks[index];
    if (check.state === "stands") return { ...entry, check };
    const conflict = byQuery.get(queryKey(check.query))!.find(({ pin }) => !isSameTerms(pin, entry.pin));
    return {
      ...entry,
      check,
      conflictsWith: conflict?.place,
      next: await nextStep(check, { file: entry.file, globals }),
    };
  }));
}

export function exitCodeOf(pins: CheckedPin[]): number {
  const states = pins.map(({ check }) => check.state);
  if (states.includes("changed") || states.includes("hold")) return EXIT.doNotProceed;
  return states.includes("error") ? EXIT.failed : EXIT.ok;
}
