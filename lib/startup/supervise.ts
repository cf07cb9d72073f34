/** Decides how the process ends. It runs first, on the main thread, so it loads no third-party code. */
import { IS_WINDOWS } from "../support/paths.ts";
import { EXIT } from "../support/exit_codes.ts";
import type { Needs } from "./needs.ts";

export interface Supervisor {
  /** Anything but an exit code is a crash, as is any other way to end. */
  exit(code: unknown): never;
  /** After a tool there is nothing left to block, and some hosts would replace the tool's output with the error. */
  stopBlocking(): void;
}

export function supervise({ isHook, keepsPolling }: Needs): Supervisor {
  let hookFailure: number = EXIT.block;

  function end(code: number, error?: string): never {
    removeEventListener("unload", crash);
    if (error) console.error(`Error: ${error}`);
    Deno.exit(isHook && code !== EXIT.ok ? hookFailure : code);
  }

  function crash(event?: Event): never {
    // Deno would print an uncaught error in full, and that text may contain the token.
    event?.preventDefault();
    end(
      EXIT.failed,
      "decisionscope stopped unexpectedly\nThis is a bug. Please report it, with what you ran",
    );
  }

  // With nothing left to wait for, Deno would unload and exit 0.
  for (const type of ["unload", "error", "unhandledrejection"]) addEventListener(type, crash);

  if (isHook) {
    const signals: Deno.Signal[] = IS_WINDOWS
      ? ["SIGINT", "SIGBREAK"]
      : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
    for (const signal of signals) {
      Deno.addSignalListener(signal, () => end(EXIT.block, `decisionscope was stopped by ${signal}`));
    }
  }
  // Deno resets the signal that `nohup` ignores.
  if (keepsPolling && !IS_WINDOWS && !Deno.stdout.isTerminal() && !Deno.stderr.isTerminal()) {
    Deno.addSignalListener("SIGHUP", () => {});
  }

  function exit(code: unknown): never {
    if (!Object.values(EXIT).some((known) => known === code)) crash();
    const isUnexplained = isHook && code !== EXIT.ok && code !== EXIT.block;
    end(Number(code), isUnexplained ? `decisionscope stopped with exit code ${code}` : undefined);
  }
  return { exit, stopBlocking: () => hookFailure = EXIT.ok };
}
