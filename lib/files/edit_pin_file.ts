/** Changes a pin file on the disk, whole or not at all. */
import { wrongOrganization } from "../pins/check.ts";
import { PinFile } from "../pins/pin_file.ts";
import { sleep } from "../support/abort.ts";
import { DecisionscopeError, withPrefix } from "../support/errors.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../support/limits.ts";
import { pastLimit } from "../support/line_errors.ts";
import { readerOf } from "../support/lines.ts";
import { IS_WINDOWS, temporaryPathFor } from "../support/paths.ts";
import { readFileAtMost } from "../startup/pin_files/read_from_disk.ts";
import { type UserFile, writeAll } from "./user_file.ts";

const LOCK_WAIT_MS = 10_000;
const SAVE_ATTEMPTS = 20;
const SAVE_RETRY_MS = 100;

/** A missing file counts as an empty one. */
export async function readPinFileToChange(file: UserFile): Promise<{ pins: PinFile; bytes: Uint8Array }> {
  await file.checkWritable();
  const bytes = await file.attempt("read", () => contentOf(file));
  return { pins: await PinFile.read(readerOf(bytes), file.name), bytes };
}

export function requireOrganization(pins: PinFile, orgId: string): void {
  for (const { pin, line } of pins.entries) {
    const error = wrongOrganization(pin, orgId);
    if (error) throw withPrefix(`${pins.placeOf(line)}: `, error);
  }
}

/**
 * Applies `edit` to the file as it is now, and replaces the file whole or not at all. The temporary file is also
 * the lock, so two runs at once take turns, even if the pin file does not exist yet. Git and editors take no lock,
 * so if one of them changes the file meanwhile, `edit` runs again on the new text.
 */
export async function editPinFile<T>(file: UserFile, edit: (pins: PinFile) => T): Promise<T> {
  const temporaryPath = temporaryPathFor(file.path);
  const temporary = await file.openLocked(temporaryPath, LOCK_WAIT_MS);
  let isRenamed = false;
  try {
    for (let attempt = 1; attempt <= SAVE_ATTEMPTS; attempt++) {
      const { pins, bytes } = await readPinFileToChange(file);
      const before = pins.text;
      const result = edit(pins);
      if (pins.text === before) return result;
      isRenamed = await file.attempt("write", async () => {
        await copyModeAndOwner(await file.stat(), temporaryPath);
        await temporary.truncate();
        await temporary.seek(0, Deno.SeekMode.Start);
        await writeAll(temporary, pins.text);
        await temporary.sync();
        return replaceIfUnchanged(file, bytes);
      });
      if (isRenamed) return result;
      await sleep(SAVE_RETRY_MS);
    }
    throw new DecisionscopeError("io_error", `${file.label} is in use by another program`, {
      hint: "Nothing was written. Close that program, or wait for it to finish, then run this again",
    });
  } finally {
    // A temporary file that stays behind is harmless: the next run reuses it.
    if (!isRenamed) await Deno.remove(temporaryPath).catch(() => {});
    temporary.close();
  }
}

/** It waits for no I/O, so that as little time as possible passes between the check and the rename. */
async function replaceIfUnchanged(file: UserFile, read: Uint8Array): Promise<boolean> {
  const now = await contentOf(file);
  if (now.length !== read.length || now.some((byte, index) => byte !== read[index])) return false;
  try {
    Deno.renameSync(temporaryPathFor(file.path), file.path);
    return true;
  } catch (error) {
    // Windows refuses while another program, such as a virus scanner, has either file open.
    const isInUse = error instanceof Deno.errors.PermissionDenied || /os error 32\b/.test(String(error));
    if (IS_WINDOWS && isInUse) return false;
    throw error;
  }
}

async function contentOf({ path, label }: UserFile): Promise<Uint8Array> {
  try {
    const bytes = await readFileAtMost(path, MAX_MESSAGE_BYTES);
    if (!bytes) throw pastLimit(`${MAX_MESSAGE_SIZE} of pin files, at ${label}`);
    return bytes;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return new Uint8Array();
    throw error;
  }
}

async function copyModeAndOwner(original: Deno.FileInfo | undefined, path: string): Promise<void> {
  if (!original?.mode || IS_WINDOWS) return;
  // Only root may give a file away, but any member of a group may keep that group.
  await Deno.chown(path, original.uid, original.gid)
    .catch(() => Deno.chown(path, null, original.gid))
    .catch(() => {});
  await Deno.chmod(path, original.mode & 0o7777);
}
