/** A file that the user named. Every error from it names the file and the cause. */
import type { FileLocation } from "../startup/file_access.ts";
import { abortError, sleep } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { type Line, readLines } from "../support/lines.ts";
import { oneLine, withoutTokens } from "../support/text.ts";
import { explainFileError, unusableFile } from "../support/file_errors.ts";
import type { Access } from "../support/paths.ts";

const LOCK_POLL_MS = 20;

/** What a file needs to know of the run that opens it. */
export interface FileContext {
  /** By the file's name. */
  locations: Map<string, FileLocation>;
  /** Aborts on Ctrl-C or SIGTERM. Its reason is the exit code. */
  interrupted?: AbortSignal;
}

export class UserFile {
  readonly path: string;
  /** The name as messages show it. */
  readonly label: string;
  readonly #interrupted?: AbortSignal;

  constructor(readonly name: string, readonly access: Access, { locations, interrupted }: FileContext) {
    const { path = name, problem } = locations.get(name) ?? {};
    this.path = path;
    this.label = oneLine(withoutTokens(name));
    this.#interrupted = interrupted;
    if (problem) throw unusableFile(this.label, problem);
  }

  /** Runs an operation on the file, and explains any error. */
  async attempt<T>(verb: Access, operation: () => Promise<T>): Promise<T> {
    try {
      return await operation();
    } catch (error) {
      throw explainFileError(error, verb, this);
    }
  }

  async *lines(): AsyncGenerator<Line[]> {
    const handle = await this.attempt("read", () => Deno.open(this.path));
    try {
      for await (const lines of readLines(handle)) {
        if (this.#interrupted?.aborted) throw abortError(this.#interrupted);
        yield lines;
      }
    } catch (error) {
      throw explainFileError(error, "read", this);
    } finally {
      handle.close();
    }
  }

  /** Undefined if the file does not exist. */
  stat(): Promise<Deno.FileInfo | undefined> {
    return this.attempt("read", () => Deno.stat(this.path).catch(ignoreNotFound));
  }

  /** Checks the mode itself, because root may write to any file, and anyone may rename over one. */
  async checkWritable(): Promise<Deno.FileInfo | undefined> {
    const info = await this.stat();
    if (!info) return undefined;
    await this.attempt("write", async () => {
      if (((info.mode ?? 0o200) & 0o222) === 0) throw new Deno.errors.PermissionDenied();
      (await Deno.open(this.path, { write: true })).close();
    });
    return info;
  }

  /** Opens `path`, creating it if needed, with an exclusive lock. The lock ends with the handle, or the process. */
  async openLocked(path: string, waitMs: number): Promise<Deno.FsFile> {
    for (const giveUpAt = Date.now() + waitMs; Date.now() < giveUpAt;) {
      const handle = await this.attempt(
        "write",
        () => Deno.open(path, { read: true, write: true, create: true }),
      );
      try {
        let isLocked;
        while (!(isLocked = await handle.tryLock(true)) && Date.now() < giveUpAt) {
          await sleep(LOCK_POLL_MS, this.#interrupted);
        }
        // The previous holder may have renamed the file, and the lock is then on the wrong one.
        if (isLocked && isSameFile(await handle.stat(), await Deno.stat(path).catch(ignoreNotFound))) {
          return handle;
        }
      } catch (error) {
        handle.close();
        throw explainFileError(error, "write", this);
      }
      handle.close();
    }
    throw new DecisionscopeError("io_error", `${this.label} is locked by another run`, {
      hint: "Nothing was written. Wait for that run to end, or stop it",
      retryable: true,
    });
  }
}

export function isSameFile(a: Deno.FileInfo, b: Deno.FileInfo | undefined): boolean {
  return b !== undefined && a.dev === b.dev && a.ino === b.ino;
}

export async function writeAll(handle: Deno.FsFile, text: string): Promise<number> {
  const bytes = new TextEncoder().encode(text);
  for (let written = 0; written < bytes.length;) written += await handle.write(bytes.subarray(written));
  return bytes.length;
}

function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof Deno.errors.NotFound)) throw error;
}
