/** Runs the command line as this process. Nothing here loads third-party code until permissions are narrowed. */
import { dropDefaultAccess } from "../startup/default_access.ts";
import { fileGrants, narrowOwnPermissions } from "../startup/grants.ts";
import { supervise } from "../startup/supervise.ts";
import { processIo } from "./context/io.ts";

export async function runFromSource(args: string[]): Promise<never> {
  const exit = supervise(args);
  const files = fileGrants(args);
  narrowOwnPermissions(files);
  dropDefaultAccess();
  const { main } = await import("./main.ts");
  return exit(await main(args, processIo(files)));
}

/** Node 20 does not say which module it was asked to run, so there, loading an entry point counts as running it. */
export function refuseNode(): void {
  console.error(
    "Error: This file runs only on Deno\nOn Node, use the command decisionscope, from the package @decisionscope/cli",
  );
  (globalThis as { process: { exitCode?: unknown } }).process.exitCode = 2;
}
