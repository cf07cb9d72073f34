import { parsePinFile } from "../../files/edit_pin_file.ts";
import { PinBudget, PinFile } from "../../pins/pin_file.ts";
import { fromPlainError } from "../../support/errors.ts";
import { readLines } from "../../support/lines.ts";
import type { Context } from "../context/command.ts";

/** The files that were read for these names, or with no names, stdin. Each has a pin. */
export async function readPinFiles(names: string[], { io, prepared }: Context): Promise<PinFile[]> {
  const { files: found, failures: [failure] } = prepared.pinFiles!;
  if (failure) throw fromPlainError(failure);
  const budget = new PinBudget();
  const files = names.length === 0 ? [await PinFile.read(readLines(io.stdin))] : [];
  for (const file of found) files.push(await parsePinFile(file, budget));
  for (const file of files) file.requirePins();
  return files;
}
