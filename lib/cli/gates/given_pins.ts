import { noPins, PinBudget, PinFile } from "../../pins/pin_file.ts";
import { fromPlainError, withHint } from "../../support/errors.ts";
import { readerOf } from "../../support/lines.ts";
import { isUnderDevOrProc } from "../../support/paths.ts";
import type { Context } from "../context/command.ts";

/** The files that were read for these names, or with no names, stdin. Each has a pin. */
export async function readPinFiles(names: string[], { io, prepared }: Context): Promise<PinFile[]> {
  const { files: found, failures: [failure] } = prepared.pinFiles!;
  if (failure) {
    const isStream = names.some(isUnderDevOrProc);
    throw fromPlainError(
      isStream ? { ...failure, hint: `${failure.hint}. With no file, verify reads stdin` } : failure,
    );
  }
  const budget = new PinBudget();
  const files = names.length === 0 ? [await PinFile.read(io.stdin)] : [];
  for (const file of found) files.push(await PinFile.read(readerOf(file.bytes), file.name, budget));
  if (names.length === 0 && files[0].entries.length === 0) {
    throw withHint(
      noPins(),
      "Pin a question first. To check the pins of a repository, run decisionscope verify .",
    );
  }
  for (const file of files) file.requirePins();
  return files;
}
