/** The worker's side of its exchange with the launcher. */
import { dropDefaultAccess } from "../startup/default_access.ts";
import type { PreparedRun } from "../startup/prepare.ts";

export const LOADED = "loaded";

/** Runs `program` and posts its exit code, which `Deno.exit` in a worker would lose. */
export function runInWorker(program: (prepared: PreparedRun) => Promise<number>): void {
  dropDefaultAccess();
  const worker = self as unknown as Worker;
  // Deno would print an uncaught error in full, and that text may contain the token.
  for (const type of ["error", "unhandledrejection"]) {
    worker.addEventListener(type, (event) => {
      event.preventDefault();
      worker.postMessage("crashed");
    });
  }
  worker.onmessage = async ({ data: prepared }) => {
    // A worker that is still listening never ends, even if the program is left waiting for nothing.
    worker.onmessage = null;
    worker.postMessage(await program(prepared));
  };
  worker.postMessage(LOADED);
}
