/** Says which file failed, why, and what to do. */
import { DecisionscopeError, invalidArgument, isPermissionError } from "../../support/errors.ts";
import { oneLine } from "../../support/text.ts";
import type { Access } from "./named_files.ts";

export function explainFileError(
  error: unknown,
  verb: Access,
  file: { path: string; label: string; access: Access },
): DecisionscopeError {
  if (error instanceof DecisionscopeError) return error;
  // Deno allows these only with every permission, so naming a flag would not help.
  if (isPermissionError(error) && /^\/(dev|proc)\//.test(file.path)) {
    return invalidArgument(
      `Cannot use ${file.label}: it is not a regular file`,
      "Give the path of a file. With no file, verify reads stdin",
    );
  }
  if (isPermissionError(error)) {
    const folder = /^([\\/]|\w:|\.\.)/.test(file.path) ? oneLine(file.path.replace(/[^\\/]*$/, "")) : ".";
    const flags = `--allow-read=${folder}${file.access === "write" ? ` --allow-write=${folder}` : ""}`;
    return new DecisionscopeError("permission_denied", `Deno does not allow access to ${file.label}`, {
      hint:
        `Add ${flags} to the deno command. If you used deno install, run it again with that and --force. Or run the command in a folder that contains the file`,
    });
  }
  const failed = `Cannot ${verb === "read" ? "read" : "write to"} ${file.label}`;
  if (error instanceof Deno.errors.NotFound) {
    return invalidArgument(
      `${failed}: ${verb === "read" ? "it" : "its folder"} does not exist`,
      "Check the path",
    );
  }
  // Deno's message ends with the operation and the path, which may be the temporary file's.
  const cause = oneLine((error as Error).message.replace(/ \(os error \d+\).*/s, ""));
  if (verb === "read") {
    return invalidArgument(`${failed}: ${cause}`, "Check the path, and the file's permissions");
  }
  const [reason, hint] = error instanceof Deno.errors.PermissionDenied
    ? ["it or its folder is read-only (permission denied)", "Make it writable for this user"]
    : [cause, "Nothing was lost. Check that the disk is writable and not full, then run it again"];
  return new DecisionscopeError("io_error", `${failed}: ${reason}`, { hint });
}
