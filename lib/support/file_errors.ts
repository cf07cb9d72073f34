/** Says which file failed, why, and what to do. */
import {
  addFlagsHint,
  DecisionscopeError,
  invalidArgument,
  isPermissionError,
  notAllowed,
} from "./errors.ts";
import { oneLine } from "./text.ts";
import { type Access, IS_WINDOWS, isUnderDevOrProc } from "./paths.ts";

/** Windows also denies replacing a file that is open. */
const DENIED_HINT = "Make it writable for this user" +
  (IS_WINDOWS ? ", and close any program that has it open" : "");
/** Matched against an error's code and text, since Deno has no code for some of these. */
const HINTS: [RegExp, string][] = [
  [/ENOSPC|not enough space|quota exceeded/i, "The disk, or your quota on it, is full. Free some space"],
  [/read-only file system/i, "Mount its file system as writable, or use a file elsewhere"],
  [/no locks|not (supported|implemented)/i, "Its file system may have no locks. Use a file on a local disk"],
  [/another process/i, "Close the program that has it open"],
  [
    /resource busy/i,
    "A file that is mounted by itself, as into a container, cannot be replaced. Mount its folder instead",
  ],
];

const NOT_REGULAR = "it is not a regular file";

export function whyNotRegularFile(
  { isFile, isDirectory }: Deno.FileInfo,
  { mayBePipe = false } = {},
): string | undefined {
  if (isDirectory) return "it is a folder";
  return isFile || mayBePipe ? undefined : NOT_REGULAR;
}

export function unusableFile(label: string, problem: string): DecisionscopeError {
  return invalidArgument(`Cannot use ${label}: ${oneLine(problem)}`, "Give the path of a file");
}

export function explainFileError(
  error: unknown,
  verb: Access,
  file: { path: string; label: string; access: Access },
): DecisionscopeError {
  if (error instanceof DecisionscopeError) return error;
  // Deno allows these only with every permission, so naming a flag would not help.
  if (isPermissionError(error) && isUnderDevOrProc(file.path)) {
    return unusableFile(file.label, NOT_REGULAR);
  }
  // A mapped drive does not look like a share, but Deno's message gives it away.
  const isOnShare = file.path.startsWith("\\\\") || (IS_WINDOWS && /Requires all access/.test(String(error)));
  if (isPermissionError(error) && isOnShare) {
    return new DecisionscopeError(
      "permission_denied",
      `Cannot use ${file.label}: Deno opens a network share only for a program with every permission`,
      {
        hint: "Use a file on a local disk",
      },
    );
  }
  if (isPermissionError(error)) {
    const folder = /^([\\/]|\w:|\.\.)/.test(file.path) ? oneLine(file.path.replace(/[^\\/]*$/, "")) : ".";
    const flags = `--allow-read=${folder}${file.access === "write" ? ` --allow-write=${folder}` : ""}`;
    const place = folder === "." ? "a folder that contains the file" : folder;
    return notAllowed(`access to ${file.label}`, `${addFlagsHint(flags)}. Or run the command in ${place}`);
  }
  const failed = `Cannot ${verb === "read" ? "read" : "write to"} ${file.label}`;
  if (error instanceof Deno.errors.NotFound) {
    return invalidArgument(
      `${failed}: ${verb === "read" ? "it" : "its folder"} does not exist`,
      "Check the path",
    );
  }
  const { code, message } = error as Error & { code?: string };
  // Deno's message ends with the operation and the path, which may be the temporary file's.
  const cause = oneLine(message.replace(/ \(os error \d+\).*/s, ""));
  const remedy = HINTS.find(([sign]) => sign.test(`${code} ${cause}`))?.[1];
  if (verb === "read") {
    return invalidArgument(`${failed}: ${cause}`, remedy ?? "Check the path, and the file's permissions");
  }
  const [reason, hint] = error instanceof Deno.errors.PermissionDenied
    ? ["it or its folder is read-only (permission denied)", DENIED_HINT]
    : [cause, `Nothing was lost. ${remedy ?? "Check the path and its file system"}, then run it again`];
  return new DecisionscopeError("io_error", `${failed}: ${reason}`, { hint });
}
