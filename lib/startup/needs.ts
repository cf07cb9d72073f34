/** What each command needs before its code can load. A command that is not listed needs nothing. */
import { type Access, IS_WINDOWS, lockPathFor, temporaryPathFor } from "../files/paths.ts";
import { type CommandLine, findFlag } from "./command_line.ts";

export interface Needs {
  files?: FileNeeds;
  /** A coding agent runs it, so every failure must end as a block. */
  isRunByAgent?: boolean;
  /** It runs until it is stopped, also under `nohup`. */
  keepsPolling?: boolean;
}

export interface FileNeeds {
  inOperands?: boolean;
  inFlag?: string;
  access: Access;
  /** Whether they are pin files to check, which are all read before confinement. */
  isPinSet?: boolean;
  /** The path of a file that the command keeps beside each. */
  companion?: (path: string) => string;
}

const PINS_TO_READ: FileNeeds = { inOperands: true, access: "read", isPinSet: true };
const PIN_FILE: FileNeeds = { inFlag: "file", access: "write", companion: temporaryPathFor };
const LOG: FileNeeds = { inOperands: true, access: "write", companion: IS_WINDOWS ? lockPathFor : undefined };

/** A row with a flag takes the place of its command's row when that flag is given. */
const NEEDS = new Map<string, Needs>([
  ["verify", { files: PINS_TO_READ }],
  ["hook", { files: PINS_TO_READ, isRunByAgent: true }],
  ["pin", { files: PIN_FILE }],
  ["pin --refresh", { files: { ...PIN_FILE, inOperands: true, isPinSet: true } }],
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
