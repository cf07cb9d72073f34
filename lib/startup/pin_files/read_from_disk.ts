/** Reads the pin files of a run, before permissions are narrowed. Using them later needs none. */
import { dirname, resolve } from "node:path";
import { readAtMost } from "../../support/bytes.ts";
import {
  type DecisionscopeError,
  invalidArgument,
  type PlainError,
  toPlainError,
} from "../../support/errors.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE, MAX_PIN_FILES } from "../../support/limits.ts";
import { pastLimit } from "../../support/line_errors.ts";
import { count, oneLine, withoutTokens } from "../../support/text.ts";
import { explainFileError, unusableFile, whyNotRegularFile } from "../../support/file_errors.ts";
import { type Access, pathFrom, realPathOf, tryOrUndefined } from "../../support/paths.ts";

/** Plain data, because it is posted to the executable's worker. */
export interface LoadedPinFiles {
  /** Each real file once. */
  files: LoadedFile[];
  failures: PlainError[];
}

export interface LoadedFile {
  /** Of the names that led to it, the first with no link in it, or else the first. */
  name: string;
  /** The absolute folders that it governs: that of each name, with and without links. */
  folders: string[];
  realPath: string;
  bytes: Uint8Array;
}

interface Options {
  /** Where relative names start. */
  base: string;
  access: Access;
  /** The names that may be a pipe. A file that was only found may not: reading one could take forever. */
  pipes?: Set<string>;
}

export async function loadPinFiles(
  names: string[],
  { base, access, pipes }: Options,
): Promise<LoadedPinFiles> {
  const files = new Map<string, LoadedFile>();
  const failures: PlainError[] = [];
  let bytesLeft = MAX_MESSAGE_BYTES;

  const realBase = realPathOf(base);
  const isDirect = (name: string, realPath: string) => resolve(realBase, name) === realPath;

  async function add(name: string, path: string, label: string): Promise<void> {
    const problem = whyNotRegularFile(Deno.statSync(path), { mayBePipe: pipes?.has(name) });
    if (problem) throw unusableFile(label, problem);
    const realPath = realPathOf(path);
    if (!files.has(realPath)) {
      const bytes = await readFileAtMost(path, bytesLeft);
      bytesLeft -= bytes?.length ?? Infinity;
      if (!bytes) return;
      files.set(realPath, { name, folders: [], realPath, bytes });
    }
    const file = files.get(realPath)!;
    // A report's place must be one that the repository has.
    if (isDirect(name, realPath) && !isDirect(file.name, realPath)) file.name = name;
    file.folders.push(dirname(resolve(path)), realPathOf(dirname(path)));
  }

  for (const name of new Set(names)) {
    const path = pathFrom(base, name);
    const label = oneLine(withoutTokens(name));
    try {
      await add(name, path, label);
    } catch (error) {
      const absence = explainAbsence(error, { path, label });
      failures.push(toPlainError(absence ?? explainFileError(error, "read", { path, label, access })));
    }
    const limit = bytesLeft < 0
      ? `${MAX_MESSAGE_SIZE} of pin files, at ${label}`
      : files.size > MAX_PIN_FILES[access] && count(MAX_PIN_FILES[access], "file");
    if (limit) return { files: [], failures: [toPlainError(pastLimit(limit))] };
  }
  return { files: [...files.values()], failures };
}

function explainAbsence(
  error: unknown,
  { path, label }: { path: string; label: string },
): DecisionscopeError | undefined {
  const entry = tryOrUndefined(() => Deno.lstatSync(path));
  // Windows has an error of its own for a name with a wildcard.
  if (!entry && label.includes("*")) {
    return invalidArgument(
      `${label} is a pattern, and patterns are not supported`,
      "Take the pattern out: both decisionscope verify . and the hook find the pin files themselves",
    );
  }
  if (!(error instanceof Deno.errors.NotFound)) return undefined;
  return entry
    ? invalidArgument(`Cannot read ${label}: it is a broken link`, "Repair it, or remove it")
    : invalidArgument(
      `Cannot read ${label}: it does not exist`,
      "Check the path, and that a sparse checkout has not left it out",
    );
}

/** Its reads are synchronous, which is faster for many small files. */
export async function readFileAtMost(path: string, maxBytes: number): Promise<Uint8Array | undefined> {
  const handle = Deno.openSync(path);
  try {
    return await readAtMost({ read: (buffer) => Promise.resolve(handle.readSync(buffer)) }, maxBytes);
  } finally {
    handle.close();
  }
}
