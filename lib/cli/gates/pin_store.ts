/** Reads and saves a pin file on disk. */
import { PinFile } from "../../pins/pin_file.ts";
import { temporaryPathFor } from "../files/grants.ts";
import { type UserFile, writeAll } from "../files/user_file.ts";

const LOCK_WAIT_MS = 10_000;

export function readPinFile(file: UserFile): Promise<PinFile> {
  return PinFile.read(file.lines(), file.name);
}

/** A missing file counts as an empty one. */
export async function readPinFileToChange(file: UserFile): Promise<PinFile> {
  return await file.checkWritable() ? readPinFile(file) : new PinFile(file.name);
}

/**
 * Applies `edit` to the file as it is now, and replaces the file whole or not at all. The temporary file is also
 * the lock, so two runs at once take turns, even if the pin file does not exist yet.
 */
export async function editPinFile<T>(file: UserFile, edit: (pins: PinFile) => T): Promise<T> {
  const temporaryPath = temporaryPathFor(file.path);
  const temporary = await file.openLocked(temporaryPath, LOCK_WAIT_MS);
  let isRenamed = false;
  try {
    const pins = await readPinFileToChange(file);
    const before = pins.text;
    const result = edit(pins);
    if (pins.text === before) return result;
    await file.attempt("write", async () => {
      await copyModeAndOwner(await file.stat(), temporaryPath);
      await temporary.truncate();
      await writeAll(temporary, pins.text);
      await temporary.sync();
      await Deno.rename(temporaryPath, file.path);
    });
    isRenamed = true;
    return result;
  } finally {
    // A temporary file that stays behind is harmless: the next run reuses it.
    if (!isRenamed) await Deno.remove(temporaryPath).catch(() => {});
    temporary.close();
  }
}

async function copyModeAndOwner(original: Deno.FileInfo | undefined, path: string): Promise<void> {
  if (!original?.mode || Deno.build.os === "windows") return;
  // Only root may give a file away. Anyone else becomes its owner, as with any editor.
  await Deno.chown(path, original.uid, original.gid).catch(() => {});
  await Deno.chmod(path, original.mode & 0o7777);
}
