import { errorOf } from "../../files/pin_set.ts";
import { parsePinFile } from "../../files/pin_store.ts";
import { PinBudget, PinFile } from "../../pins/pin_file.ts";
import type { Context } from "../context/command.ts";
import { stdinLines } from "../context/io.ts";

/** The files that were read for these names, or with no names, stdin. Each has a pin. */
export async function readPinFiles(
  names: string[],
  { io, prepared }: Context,
  stdinHint: string,
): Promise<PinFile[]> {
  const { files: found, failures: [failure] } = prepared.pinSet!;
  if (failure) throw errorOf(failure);
  const budget = new PinBudget();
  const files = names.length === 0 ? [await PinFile.read(stdinLines(io, stdinHint))] : [];
  for (const file of found) files.push(await parsePinFile(file, budget));
  for (const file of files) file.requirePins();
  return files;
}
