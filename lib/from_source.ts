/** The entry point under `deno run`. It narrows the permissions of this process, and only then loads the program. */
import { tokenize } from "./startup/command_line.ts";
import { dropDefaultAccess } from "./startup/default_access.ts";
import { narrowOwnPermissions } from "./startup/file_access.ts";
import { needsOf } from "./startup/needs.ts";
import { ownSurroundings, prepare } from "./startup/prepare.ts";
import { supervise } from "./startup/supervise.ts";
import { EXIT } from "./support/exit_codes.ts";

export async function runFromSource(args: string[], { hasOutageCode = false } = {}): Promise<never> {
  const line = tokenize(args);
  const { exit, stopBlocking } = supervise(needsOf(line));
  const prepared = await prepare(line, ownSurroundings(stopBlocking));
  if (prepared.isDone) exit(EXIT.ok);
  narrowOwnPermissions(prepared.fileAccess);
  dropDefaultAccess();
  const { runConfined } = await import("./cli/process.ts");
  return exit(await runConfined({ ...prepared, hasOutageCode }));
}

/** Node 20 does not say which module it was asked to run, so there, loading an entry point counts as running it. */
export function refuseNode(): void {
  console.error(
    "Error: This file runs only on Deno\nOn Node, use the command decisionscope, from the package @decisionscope/cli",
  );
  (globalThis as { process: { exitCode?: unknown } }).process.exitCode = EXIT.usage;
}
