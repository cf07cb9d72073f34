/** Deno would print a worker's uncaught error in full, and that text may contain the token. */
export function reportCrashesWithoutDetails(worker: Worker): void {
  for (const type of ["error", "unhandledrejection"]) {
    worker.addEventListener(type, (event) => {
      event.preventDefault();
      worker.postMessage("crashed");
    });
  }
}
