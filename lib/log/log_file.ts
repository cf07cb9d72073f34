/** A log file that this process has locked, and appends to. */
import { isSameFile, type UserFile, writeAll } from "../files/user_file.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { type LogTail, readLogTail } from "./tail.ts";
import type { PageText } from "./writer.ts";

const LOCK_WAIT_MS = 2000;

export class LogFile {
  readonly end: LogTail["end"];
  readonly #file: UserFile;
  readonly #handle: Deno.FsFile;
  readonly #unlock: () => Promise<void>;
  readonly #isNew: boolean;
  #size: number;
  #intactBytes: number;

  /** Creates the file if it is missing, but changes nothing in it. A `lockPath` is locked in place of the log. */
  static async open(file: UserFile, lockPath?: string): Promise<LogFile> {
    const isNew = !await file.checkWritable();
    const lock = await file.openLocked(lockPath ?? file.path, LOCK_WAIT_MS);
    async function unlock(): Promise<void> {
      // A lock file that is left behind does no harm.
      if (lockPath) await Deno.remove(lockPath).catch(() => {});
      lock.close();
    }
    let handle: Deno.FsFile | undefined;
    try {
      // In any other mode, a write after the file was emptied would fill it with NUL bytes.
      handle = await file.attempt(
        "write",
        () => Deno.open(file.path, { read: true, append: true, create: true }),
      );
      return new LogFile(file, handle, { ...await readTail(file, handle), isNew, unlock });
    } catch (error) {
      handle?.close();
      await unlock();
      throw error;
    }
  }

  private constructor(
    file: UserFile,
    handle: Deno.FsFile,
    { end, intactBytes, size, isNew, unlock }: LogTail & {
      size: number;
      isNew: boolean;
      unlock(): Promise<void>;
    },
  ) {
    this.end = end;
    this.#file = file;
    this.#handle = handle;
    this.#unlock = unlock;
    this.#isNew = isNew;
    this.#size = size;
    this.#intactBytes = intactBytes;
  }

  /** Cuts off any torn line, and appends a page. If that fails, the file ends where it did before the page. */
  append({ changes, checkpoint }: PageText): Promise<void> {
    return this.#file.attempt("write", async () => {
      await this.#checkUntouched();
      try {
        if (this.#size > this.#intactBytes) await this.#shortenTo(this.#intactBytes);
        await this.#write(changes);
        // A checkpoint that reached the disk before its changes would, after a power cut, hide their loss.
        if (checkpoint) await this.#handle.syncData();
        await this.#write(checkpoint);
        this.#intactBytes = this.#size;
      } catch (error) {
        // If this fails too, the next run cuts off the torn line.
        await this.#shortenTo(this.#intactBytes).catch(() => {});
        throw error;
      }
    });
  }

  /** A file that this run created and never wrote to is removed again. */
  async close(): Promise<void> {
    if (this.#isNew && this.#size === 0) {
      await this.#checkUntouched().then(() => Deno.remove(this.#file.path)).catch(() => {});
    }
    this.#handle.close();
    await this.#unlock();
  }

  async #write(text: string): Promise<void> {
    if (!text) return;
    const written = await writeAll(this.#handle, text);
    const { size } = await this.#handle.stat();
    this.#size += written;
    if (size >= this.#size) return;
    // The file was emptied since the last look. With this text in it, it would seem to be a log, with a hole.
    if (size >= written) await this.#shortenTo(size - written);
    throw this.#touched("emptied or shortened");
  }

  /** By its path, because Windows cannot truncate through a handle that only appends. */
  async #shortenTo(size: number): Promise<void> {
    if (await this.#currentSize() < size) throw this.#touched("emptied or shortened");
    await Deno.truncate(this.#file.path, size);
    this.#size = size;
  }

  async #checkUntouched(): Promise<void> {
    const size = await this.#currentSize();
    if (size !== this.#size) throw this.#touched(size < this.#size ? "emptied or shortened" : "written to");
  }

  async #currentSize(): Promise<number> {
    const [opened, named] = await Promise.all([this.#handle.stat(), this.#file.stat()]);
    if (!isSameFile(opened, named)) throw this.#touched("moved or deleted");
    return opened.size;
  }

  #touched(what: string): DecisionscopeError {
    return new DecisionscopeError("io_error", `${this.#file.label} was ${what} by another program`, {
      hint: "Keep any copy of the log: the record may no longer have its earlier states. " +
        "Run mirror again: it continues the log, or starts a new one if the log is gone",
    });
  }
}

function readTail(file: UserFile, handle: Deno.FsFile): Promise<LogTail & { size: number }> {
  return file.attempt("read", async () => {
    const { size } = await handle.stat();
    const input = {
      read: (buffer: Uint8Array) => handle.read(buffer),
      seek: (offset: number) => handle.seek(offset, Deno.SeekMode.Start),
    };
    return { ...await readLogTail(input, { name: file.label, size }), size };
  });
}
