/** What each command needs before its code can load. A command that is not listed needs nothing. */
import { type Access, IS_WINDOWS, lockPathFor, PIN_FILE_NAME, temporaryPathFor } from "../support/paths.ts";
import { type CommandLine, findFlag } from "./command_line.ts";

export interface Needs {
  files?: FileNeeds;
  /** A coding agent runs it, with an event on stdin, and every failure must end as a block. */
  isHook?: boolean;
  /** It runs until it is stopped, also under `nohup`. */
  keepsPolling?: boolean;
}

export interface FileNeeds {
  inOperands?: boolean;
  inFlag?: string;
  access: Access;
  /** Pins to check are in files and folders, which are all searched and read before confinement. */
  content?: "pins to check" | "a new pin";
  /** The path of a file that the command keeps beside each. */
  companion?: (path: string) => string;
  /** What a person at a terminal need not type. A pipe or a redirection keeps that stream in the file's place. */
  onTerminal?: { stream: "stdin" | "stdout"; name: string };
}

const PINS_TO_CHECK = {
  inOperands: true,
  content: "pins to check",
  onTerminal: { stream: "stdin", name: "." },
} as const;
const PIN_FILE: FileNeeds = {
  inFlag: "file",
  access: "write",
  content: "a new pin",
  companion: temporaryPathFor,
};
const LOG: FileNeeds = { inOperands: true, access: "write", companion: IS_WINDOWS ? lockPathFor : undefined };

/** A row with a flag takes the place of its command's row when that flag is given. */
const NEEDS = new Map<string, Needs>([
  ["verify", { files: { ...PINS_TO_CHECK, access: "read" } }],
  ["hook", { files: { inOperands: true, access: "read" }, isHook: true }],
  ["pin", { files: { ...PIN_FILE, onTerminal: { stream: "stdout", name: PIN_FILE_NAME } } }],
  ["pin --refresh", { files: { ...PIN_FILE, ...PINS_TO_CHECK } }],
  ["list", { files: { inFlag: "log", access: "read" } }],
  ["mirror", { files: LOG }],
  ["mirror --follow", { files: LOG, keepsPolling: true }],
  ["watch", { keepsPolling: true }],
]);

export function needsOf({ command = "", flags }: CommandLine): Needs {
  const rows = [...flags.map(({ name }) => `${command} --${name}`), command];
  return rows.map((row) => NEEDS.get(row)).find(Boolean) ?? {};
}

/** The files that the command line names. */
export function fileNamesIn(line: CommandLine): string[] {
  const { inFlag, inOperands } = needsOf(line).files ?? {};
  const names = [inFlag && findFlag(line, inFlag)?.value, ...inOperands ? line.operands : []];
  return names.filter((name): name is string => Boolean(name));
}

export function withTerminalDefault(
  line: CommandLine,
  streams: Record<"stdin" | "stdout", { isTerminal: boolean }>,
): CommandLine {
  const { onTerminal, inOperands, inFlag = "" } = needsOf(line).files ?? {};
  const isNamed = findFlag(line, inFlag) || (inOperands && line.operands.length > 0);
  if (!onTerminal || isNamed || !streams[onTerminal.stream].isTerminal) return line;
  if (inOperands) return { ...line, operands: [onTerminal.name] };
  return { ...line, flags: [...line.flags, { name: inFlag, typed: `--${inFlag}`, value: onTerminal.name }] };
}
