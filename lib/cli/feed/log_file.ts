/** A log file that this process has locked, and appends to. */
import type { PageText } from "../../log/writer.ts";
import { DecisionscopeError } from "../../support/errors.ts";
import { isSameFile, type UserFile, writeAll } from "../files/user_file.ts";
import { type LogTail, readLogTail } from "../../log/tail.ts";

const LOCK_WAIT_MS = 2000;

export class LogFile {
  readonly end: LogTail["end"];
  readonly #file: UserFile;
  readonly #handle: Deno.FsFile;
  readonly #isNew: boolean;
  #size: number;
  #intactBytes: number;

  /** Creates the file if it is missing, but changes nothing in it. */
  static async open(file: UserFile): Promise<LogFile> {
    const isNew = !await file.checkWritable();
    const handle = await file.openLocked(file.path, LOCK_WAIT_MS);
    try {
      const { size } = await file.attempt("read", () => handle.stat());
      const input = {
        read: (buffer: Uint8Array) => handle.read(buffer),
        seek: (offset: number) => handle.seek(offset, Deno.SeekMode.Start),
      };
      const tail = await file.attempt("read", () => readLogTail(input, { name: file.label, size }));
      return new LogFile(file, handle, { ...tail, size, isNew });
    } catch (error) {
      handle.close();
      throw error;
    }
  }

  private constructor(
    file: UserFile,
    handle: Deno.FsFile,
    { end, intactBytes, size, isNew }: LogTail & { size: number; isNew: boolean },
  ) {
    this.end = end;
    this.#file = file;
    this.#handle = handle;
    this.#isNew = isNew;
    this.#size = size;
    this.#intactBytes = intactBytes;
  }

  /** Cuts off any torn line, and appends a page. If that fails, the file ends where it did before the page. */
  append({ changes, checkpoint }: PageText): Promise<void> {
    const handle = this.#handle;
    return this.#file.attempt("write", async () => {
      await this.#checkUntouched();
      try {
        if (this.#size > this.#intactBytes) await handle.truncate(this.#intactBytes);
        await handle.seek(this.#intactBytes, Deno.SeekMode.Start);
        let written = await writeAll(handle, changes);
        // A checkpoint that reached the disk before its changes would, after a power cut, hide their loss.
        if (checkpoint) await handle.syncData();
        written += await writeAll(handle, checkpoint);
        this.#size = this.#intactBytes += written;
      } catch (error) {
        // If this fails too, the next run cuts off the torn line.
        await handle.truncate(this.#intactBytes).catch(() => {});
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
  }

  async #checkUntouched(): Promise<void> {
    const [opened, named] = await Promise.all([this.#handle.stat(), this.#file.stat()]);
    const isMoved = !isSameFile(opened, named);
    if (!isMoved && opened.size === this.#size) return;
    const what = isMoved
      ? "moved or deleted"
      : opened.size < this.#size
      ? "emptied or shortened"
      : "written to";
    throw new DecisionscopeError("io_error", `${this.#file.label} was ${what} by another program`, {
      hint:
        "Nothing more was written. Run mirror again: it continues the log, or starts a new one if the log is gone",
    });
  }
}
