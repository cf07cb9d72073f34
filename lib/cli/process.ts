/** Runs the command line as this process. Nothing here loads third-party code until permissions are narrowed. */
import { fileGrants, narrowOwnPermissions } from "./files/grants.ts";
import { processIo } from "./io.ts";

export async function runFromSource(args: string[]): Promise<number> {
  const files = fileGrants(args);
  narrowOwnPermissions(files);
  const { main } = await import("./main.ts");
  return await main(args, processIo(files));
}
