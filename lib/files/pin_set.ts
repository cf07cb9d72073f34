/** Finds and reads the pin files of a run, before permissions are narrowed. Reading them later needs none. */
import { basename, dirname, join, resolve } from "node:path";
import { concatenate } from "../support/bytes.ts";
import { asFailure, DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE, MAX_PIN_FILES } from "../support/limits.ts";
import { pastLimit } from "../support/line_errors.ts";
import { count, oneLine, withoutTokens } from "../support/text.ts";
import { explainFileError } from "./file_errors.ts";
import { type Access, pathFrom, realPathOf, tryOrUndefined } from "./paths.ts";
import { expand } from "./patterns.ts";

/** Plain data, because it is posted to the executable's worker. */
export interface PinSet {
  /** The absolute folder that relative names start at. */
  base: string;
  /** As on the command line. */
  names: string[];
  /** Each real file once. */
  files: FoundFile[];
  failures: SearchFailure[];
  /** Whether a name or a pattern led to nothing at all. */
  hasUnmatched: boolean;
}

export interface FoundFile {
  /** Of the names that led to it, the first with no link in it, or else the first. */
  name: string;
  /** Every name that led to it, made absolute, with and without the links among its folders. */
  paths: string[];
  realPath: string;
  bytes: Uint8Array;
}

/** An error, and the absolute folder whose pins it hides. With no folder it may hide any. */
export type SearchFailure = Pick<DecisionscopeError, "code" | "message" | "hint"> & { folder?: string };

export function failureOf(error: unknown, folder?: string): SearchFailure {
  const { code, message, hint } = asFailure(error);
  // A folder that does not exist may be a typo for any other.
  return { code, message, hint, folder: folder && tryOrUndefined(() => Deno.lstatSync(folder)) && folder };
}

export function errorOf({ code, message, hint }: SearchFailure): DecisionscopeError {
  return new DecisionscopeError(code, message, { hint });
}

export function readPinSet(
  names: string[],
  { base, access, takesPipes }: { base: string; access: Access; takesPipes: boolean },
): PinSet {
  const files = new Map<string, FoundFile>();
  const failures: SearchFailure[] = [];
  let hasUnmatched = false;
  let bytesLeft = MAX_MESSAGE_BYTES;

  const realBase = realPathOf(base);
  const isDirect = (name: string, realPath: string) => resolve(realBase, name) === realPath;

  function add(name: string, mayBePipe: boolean): void {
    const path = pathFrom(base, name);
    const label = oneLine(withoutTokens(name));
    try {
      const { isFile, isDirectory } = Deno.statSync(path);
      if (isDirectory || (!isFile && !mayBePipe)) {
        const problem = isDirectory ? "it is a folder" : "it is not a regular file";
        throw invalidArgument(`Cannot use ${label}: ${problem}`, "Give the path of a file");
      }
      const realPath = realPathOf(path);
      if (!files.has(realPath)) {
        const bytes = readAtMost(path, bytesLeft + 1);
        bytesLeft -= bytes.length;
        files.set(realPath, { name, paths: [], realPath, bytes });
      }
      const file = files.get(realPath)!;
      // A report's place must be one that the repository has.
      if (isDirect(name, realPath) && !isDirect(file.name, realPath)) file.name = name;
      file.paths.push(resolve(path), join(realPathOf(dirname(path)), basename(path)));
    } catch (error) {
      hasUnmatched ||= error instanceof Deno.errors.NotFound && !tryOrUndefined(() => Deno.lstatSync(path));
      failures.push(
        failureOf(explainFileError(error, "read", { path, label, access }), dirname(resolve(path))),
      );
    }
    if (bytesLeft < 0) throw pastLimit(`${MAX_MESSAGE_SIZE} of pin files, at ${label}`);
    if (files.size > MAX_PIN_FILES[access]) throw pastLimit(count(MAX_PIN_FILES[access], "file"));
  }

  try {
    for (const argument of names) {
      const expansion = expand(argument, base);
      for (const { error, folder } of expansion.failures) {
        failures.push(failureOf(error, resolve(base, folder)));
      }
      hasUnmatched ||= expansion.isUnmatched;
      for (const name of expansion.names) add(name, takesPipes && name === argument);
    }
    return { base: resolve(base), names, files: [...files.values()], failures, hasUnmatched };
  } catch (error) {
    return { base: resolve(base), names, files: [], failures: [failureOf(error)], hasUnmatched: false };
  }
}

const buffer = new Uint8Array(64 * 1024);

/** Stops soon after `most` bytes, so that a huge or endless file costs no more than that. */
export function readAtMost(path: string, most: number): Uint8Array {
  const handle = Deno.openSync(path);
  try {
    const chunks = [];
    for (
      let total = 0, length;
      total < most && (length = handle.readSync(buffer)) !== null;
      total += length
    ) {
      chunks.push(buffer.slice(0, length));
    }
    return concatenate(chunks);
  } finally {
    handle.close();
  }
}
