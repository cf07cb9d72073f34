/** Reads all that a run needs before it is confined. Nothing that this folder imports is third-party code. */
import { type PinSet, readPinSet } from "../files/pin_set.ts";
import { readProjectPins } from "../files/work_tree.ts";
import type { CommandLine } from "./command_line.ts";
import { type FileAccess, planFileAccess } from "./file_access.ts";
import { fileNamesIn, needsOf } from "./needs.ts";

/** Plain data, because it is posted to the executable's worker. */
export interface PreparedRun {
  line: CommandLine;
  startedAt: number;
  fileAccess: FileAccess;
  /** For a command that was given pin files to check. */
  pinSet?: PinSet;
}

/** Relative names start at `folder`. */
export function prepare(line: CommandLine, folder = "."): PreparedRun {
  const startedAt = Date.now();
  const { files, isRunByAgent } = needsOf(line);
  const names = fileNamesIn(line);
  if (!files?.isPinSet) return { line, startedAt, fileAccess: planFileAccess(names, files, folder) };

  const { access } = files;
  const pinSet = isRunByAgent
    ? readProjectPins(names.length > 0 ? names : ["decisions.lock"], folder)
    : readPinSet(names, { base: folder, access, takesPipes: access === "read" });
  // Pin files that have been read need a permission only if they may be written.
  const toOpen = access === "write" ? pinSet.files.map(({ name }) => name) : [];
  return { line, startedAt, pinSet, fileAccess: planFileAccess(toOpen, files, folder) };
}
