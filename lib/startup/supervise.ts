/** Decides how the process ends. It runs first, on the main thread, so it loads no third-party code. */
import { IS_WINDOWS } from "../files/paths.ts";
import { namedFiles } from "./named_files.ts";

const EXIT_CODES: unknown[] = [0, 1, 2, 3, 130, 143];
/** A coding agent runs its tool after any other exit code from `hook`, and after this one with nothing on stderr. */
const BLOCK = 2;

/** Returns the function that ends the process. Anything but an exit code is a crash, as is any other way to end. */
export function supervise(args: string[]): (code: unknown) => never {
  const { command, values } = namedFiles(args);

  function end(code: number, error?: string): never {
    removeEventListener("unload", crash);
    if (error) console.error(`Error: ${error}`);
    Deno.exit(command === "hook" && code !== 0 ? BLOCK : code);
  }

  function crash(event?: Event): never {
    // Deno would print an uncaught error in full, and that text may contain the token.
    event?.preventDefault();
    end(1, "decisionscope stopped unexpectedly\nThis is a bug. Please report it, with what you ran");
  }

  // With nothing left to wait for, Deno would unload and exit 0.
  for (const type of ["unload", "error", "unhandledrejection"]) addEventListener(type, crash);

  if (command === "hook") {
    const signals: Deno.Signal[] = IS_WINDOWS
      ? ["SIGINT", "SIGBREAK"]
      : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
    for (const signal of signals) {
      Deno.addSignalListener(signal, () => end(BLOCK, `decisionscope was stopped by ${signal}`));
    }
  }
  // Deno resets the signal that `nohup` ignores.
  const keepsPolling = command === "watch" || (command === "mirror" && values.follow);
  if (keepsPolling && !IS_WINDOWS && !Deno.stdout.isTerminal() && !Deno.stderr.isTerminal()) {
    Deno.addSignalListener("SIGHUP", () => {});
  }

  return (code) => {
    if (!EXIT_CODES.includes(code)) crash();
    const isUnexplained = command === "hook" && code !== 0 && code !== BLOCK;
    end(Number(code), isUnexplained ? `decisionscope stopped with exit code ${code}` : undefined);
  };
}
