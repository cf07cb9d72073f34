/** Deno prints a worker's uncaught error, stack and all, and nothing has taken the token out of that. */
export function reportCrashesQuietly(worker: Worker): void {
  for (const type of ["error", "unhandledrejection"]) {
    worker.addEventListener(type, (event) => {
      event.preventDefault();
      worker.postMessage("crashed");
    });
  }
}
