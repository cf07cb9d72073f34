/** Reads all that a run needs before it is confined. Nothing that this folder imports is third-party code. */
import { expandFolders } from "../files/folder_operands.ts";
import type { Access } from "../files/paths.ts";
import { type PinSet, readPinSet } from "../files/pin_set.ts";
import { toPlainError } from "../support/errors.ts";
import type { Reader } from "../support/lines.ts";
import { type CommandLine, findFlag } from "./command_line.ts";
import { type FileAccess, planFileAccess } from "./file_access.ts";
import type { HookInput } from "./hook_input.ts";
import { fileNamesIn, needsOf, withTerminalDefault } from "./needs.ts";
import { readStdin } from "./streams.ts";

/** Plain data, because it is posted to the executable's worker. */
export interface PreparedRun {
  line: CommandLine;
  fileAccess: FileAccess;
  /** For `verify` and `pin --refresh`. */
  pinSet?: PinSet & { submodules: string[] };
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
  const { files, isRunByAgent } = isHelp ? {} : needsOf(given);
  const line = isHelp ? given : withTerminalDefault(given, surroundings);
  const opening = (names: string[]) => ({
    line,
    fileAccess: planFileAccess(names, files, surroundings.folder),
  });

  if (isRunByAgent) {
    const hook = await (await import("./hook_input.ts")).readHookInput(line, surroundings);
    // Flags still have to be checked, since a mistyped guard would guard nothing.
    return { ...opening([]), hook, isDone: "event" in hook && !hook.scope && line.flags.length === 0 };
  }
  if (!files?.isPinSet) return opening(files ? fileNamesIn(line) : []);

  const pinSet = await findAndRead(fileNamesIn(line), files.access, surroundings.folder);
  // Pin files that have been read need a permission only if they may be written.
  return { ...opening(files.access === "write" ? pinSet.files.map(({ name }) => name) : []), pinSet };
}

async function findAndRead(
  operands: string[],
  access: Access,
  base: string,
): Promise<Required<PreparedRun>["pinSet"]> {
  try {
    const { names, submodules } = await expandFolders(operands, base);
    const pipes = new Set(access === "read" ? operands : []);
    const patternHint =
      "Give a folder, and git finds its pin files. For the whole repository: decisionscope verify .";
    return { ...readPinSet(names, { base, access, pipes, patternHint }), submodules };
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
