/** Reads all that a run needs before it is confined. Nothing that this folder imports is third-party code. */
import { expandFolders } from "./pin_files/folder_operands.ts";
import type { Access } from "../support/paths.ts";
import { type LoadedPinFiles, loadPinFiles } from "./pin_files/read_from_disk.ts";
import { toPlainError } from "../support/errors.ts";
import type { Reader } from "../support/lines.ts";
import { type CommandLine, findFlag } from "./command_line.ts";
import { type FileAccess, planFileAccess } from "./file_access.ts";
import type { HookInput } from "./hook/input.ts";
import { fileNamesIn, needsOf, withTerminalDefault } from "./needs.ts";
import { readStdin } from "./streams.ts";

/** Plain data, because it is posted to the executable's worker. */
export interface PreparedRun {
  line: CommandLine;
  fileAccess: FileAccess;
  /** For `verify` and `pin --refresh`. */
  pinFiles?: LoadedPinFiles & { submodules: string[] };
  hook?: HookInput;
  /** The run has succeeded with nothing to say, so the rest of the program need not load. */
  isDone?: boolean;
}

export interface Surroundings {
  /** Where relative names start. */
  folder: string;
  stdin: Reader & { isTerminal: boolean };
  stdout: { isTerminal: boolean };
}

export async function prepare(given: CommandLine, surroundings = ownSurroundings()): Promise<PreparedRun> {
  const isHelp = findFlag(given, "help") !== undefined;
  const { files, isHook } = isHelp ? {} : needsOf(given);
  const line = isHelp ? given : withTerminalDefault(given, surroundings);
  const opening = (names: string[]) => ({
    line,
    fileAccess: planFileAccess(names, files, surroundings.folder),
  });

  if (isHook) {
    const hook = await (await import("./hook/input.ts")).readHookInput(line, surroundings);
    // Flags still have to be checked, since a mistyped guard would guard nothing.
    return { ...opening([]), hook, isDone: "event" in hook && !hook.scope && line.flags.length === 0 };
  }
  if (!files?.arePinFiles) return opening(files ? fileNamesIn(line) : []);

  const pinFiles = await findAndRead(fileNamesIn(line), files.access, surroundings.folder);
  // Pin files that have been read need a permission only if they may be written.
  return { ...opening(files.access === "write" ? pinFiles.files.map(({ name }) => name) : []), pinFiles };
}

async function findAndRead(
  operands: string[],
  access: Access,
  base: string,
): Promise<Required<PreparedRun>["pinFiles"]> {
  try {
    const { names, submodules } = await expandFolders(operands, base);
    const pipes = new Set(access === "read" ? operands : []);
    const patternHint =
      "Give a folder, and git finds its pin files. For the whole repository: decisionscope verify .";
    return { ...loadPinFiles(names, { base, access, pipes, patternHint }), submodules };
  } catch (error) {
    return { files: [], failures: [toPlainError(error)], submodules: [] };
  }
}

function ownSurroundings(): Surroundings {
  return {
    folder: ".",
    stdin: { isTerminal: Deno.stdin.isTerminal(), read: readStdin },
    stdout: { isTerminal: Deno.stdout.isTerminal() },
  };
}
