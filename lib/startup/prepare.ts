/** Reads all that a run needs before it is confined. Nothing that this folder imports is third-party code. */
import { expandFolders } from "./pin_files/folder_operands.ts";
import type { Access } from "../support/paths.ts";
import { type LoadedPinFiles, loadPinFiles } from "./pin_files/read_from_disk.ts";
import { toPlainError } from "../support/errors.ts";
import type { Reader } from "../support/bytes.ts";
import { type CommandLine, findFlag } from "./command_line.ts";
import { type FileAccess, planFileAccess } from "./file_access.ts";
import type { HookInput } from "./hook/input.ts";
import { fileNamesIn, needsOf, withTerminalDefault } from "./needs.ts";
import { checkNewPinFile, type NewFileCheck } from "./pin_files/new_pin_file.ts";
import { readStdin } from "./streams.ts";
import { type TimeLimit, timeLimitOf } from "./time_limit.ts";

/** Plain data, because it is posted to the executable's worker. */
export interface PreparedRun {
  line: CommandLine;
  fileAccess: FileAccess;
  /** For `verify` and `pin --refresh`. */
  pinFiles?: LoadedPinFiles & { submodules: string[] };
  /** For `pin`. */
  newFile?: NewFileCheck;
  hook?: HookInput;
  /** Whether `verify` tells an outage from other failures by its exit code. */
  hasOutageCode?: boolean;
  /** The run has succeeded with nothing to say, so the rest of the program need not load. */
  isDone?: boolean;
}

export interface Surroundings {
  /** Where relative names start. */
  folder: string;
  stdin: Reader & { isTerminal: boolean };
  stdout: { isTerminal: boolean };
  /** Called once the hook's event is known to come after a tool. */
  onAfterTool?(): void;
}

export async function prepare(given: CommandLine, surroundings: Surroundings): Promise<PreparedRun> {
  const isHelp = findFlag(given, "help") !== undefined;
  const { files, isHook } = isHelp ? {} : needsOf(given);
  const line = isHelp ? given : withTerminalDefault(given, surroundings);
  const withAccessTo = (names: string[]) => ({
    line,
    fileAccess: planFileAccess(names, files, surroundings.folder),
  });

  if (isHook) {
    const hook = await (await import("./hook/input.ts")).readHookInput(line, surroundings);
    // Flags still have to be checked, since a mistyped guard would guard nothing.
    return { ...withAccessTo([]), hook, isDone: "event" in hook && !hook.scope && line.flags.length === 0 };
  }
  const names = files ? fileNamesIn(line) : [];
  if (files?.content !== "pins to check") {
    const isPinning = files?.content === "a new pin" && names.length > 0;
    const newFile = isPinning
      ? await checkNewPinFile(names[0], surroundings.folder, timeLimitOf(line))
      : undefined;
    return { ...withAccessTo(names), newFile };
  }

  const pinFiles = await findAndRead(names, {
    access: files.access,
    base: surroundings.folder,
    timeLimit: timeLimitOf(line),
  });
  // Pin files that have been read need a permission only if they may be written.
  return {
    ...withAccessTo(files.access === "write" ? pinFiles.files.map(({ name }) => name) : []),
    pinFiles,
  };
}

async function findAndRead(
  operands: string[],
  { access, base, timeLimit }: { access: Access; base: string; timeLimit: TimeLimit },
): Promise<Required<PreparedRun>["pinFiles"]> {
  try {
    const { names, submodules } = await expandFolders(operands, base, timeLimit);
    const pipes = new Set(access === "read" ? operands : []);
    return { ...await loadPinFiles(names, { base, access, pipes }), submodules };
  } catch (error) {
    return { files: [], failures: [toPlainError(error)], submodules: [] };
  }
}

export function ownSurroundings(onAfterTool: () => void): Surroundings {
  return {
    onAfterTool,
    folder: ".",
    stdin: { isTerminal: Deno.stdin.isTerminal(), read: readStdin },
    stdout: { isTerminal: Deno.stdout.isTerminal() },
  };
}
