/** The process's own streams. The hook reads its event from stdin before confinement. */
import { sleep } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";

export function readStdin(buffer: Uint8Array): Promise<number | null> {
  return whenReady(() => Deno.stdin.read(buffer)).catch((error) => {
    throw streamFailure("Cannot read stdin", error, "Redirect a readable file to it");
  });
}

/** A parent that shares the pipe, as Node does, may have made it non-blocking. */
export async function whenReady<T>(operation: () => Promise<T>): Promise<T> {
  for (;; await sleep(5)) {
    try {
      return await operation();
    } catch (error) {
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
    }
  }
}

export function streamFailure(what: string, error: unknown, hint: string): DecisionscopeError {
  return new DecisionscopeError("io_error", `${what}: ${(error as Error).message}`, { hint });
}
