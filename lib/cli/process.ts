/** Runs the command line as this process. Nothing here loads third-party code until permissions are narrowed. */
import { tokenize } from "../startup/command_line.ts";
import { dropDefaultAccess } from "../startup/default_access.ts";
import { narrowOwnPermissions } from "../startup/file_access.ts";
import { needsOf } from "../startup/needs.ts";
import { prepare } from "../startup/prepare.ts";
import { supervise } from "../startup/supervise.ts";
import { EXIT } from "../support/exit_codes.ts";
import { processIo } from "./context/io.ts";

export async function runFromSource(args: string[]): Promise<never> {
  const line = tokenize(args);
  const exit = supervise(needsOf(line));
  const prepared = await prepare(line);
  if (prepared.isDone) exit(EXIT.ok);
  narrowOwnPermissions(prepared.fileAccess);
  dropDefaultAccess();
  const { main } = await import("./main.ts");
  return exit(await main(prepared, processIo(prepared)));
}

/** Node 20 does not say which module it was asked to run, so there, loading an entry point counts as running it. */
export function refuseNode(): void {
  console.error(
    "Error: This file runs only on Deno\nOn Node, use the command decisionscope, from the package @decisionscope/cli",
  );
  (globalThis as { process: { exitCode?: unknown } }).process.exitCode = EXIT.usage;
}
