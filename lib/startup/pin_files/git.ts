/** Asks git which pin files a work tree has. This is the only program that is ever started. */
import { basename, join, relative, sep } from "node:path";
import { untilAborted } from "../../support/abort.ts";
import { DecisionscopeError, invalidArgument, isPermissionError } from "../../support/errors.ts";
import { excerpt, oneLine } from "../../support/text.ts";
import { PIN_FILE_NAME } from "../../support/paths.ts";
import { SUBMODULES_FILE } from "./work_tree.ts";

export interface ListedFile {
  /** Absolute. */
  path: string;
  /** A `sparse` file is tracked, but git was told not to check it out. */
  state: "tracked" | "sparse" | "untracked";
}

const STATES: Record<string, ListedFile["state"]> = { S: "sparse", "?": "untracked" };
/** These keep the repository's own settings from starting a program, or a download. */
const SETTINGS = ["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"];

/** Every tracked pin file, any tracked list of submodules, and the new pin files in and below `folders`. */
export async function listPinFiles(
  top: string,
  folders: string[],
  signal?: AbortSignal,
): Promise<ListedFile[]> {
  const below = (folder: string) => {
    const names = relative(top, folder).split(sep).filter(Boolean).map((name) =>
      name.replace(/[*?[]|\\/g, literal)
    );
    return `:(glob)${[...names, "**", PIN_FILE_NAME].join("/")}`;
  };
  const list = (...args: string[]) => runGit(top, ["ls-files", "-z", "-t", ...args], signal);
  const listings = await Promise.all([
    list("--cached", "--", below(top), SUBMODULES_FILE),
    // Only this one walks the disk, so it keeps to the folders: the work tree may be someone's whole home.
    folders.length > 0
      ? list("--others", "--exclude-standard", "-x", `!${PIN_FILE_NAME}`, "--", ...folders.map(below))
      : "",
  ]);
  return listings.join("").split("\0")
    .filter((entry) =>
      [PIN_FILE_NAME, SUBMODULES_FILE].includes(basename(entry.slice(2))) && !entry.endsWith("/")
    )
    .map((entry) => ({ path: join(top, entry.slice(2)), state: STATES[entry[0]] ?? "tracked" }));
}

/** Brackets also work on Windows, where git takes a backslash for a separator. */
function literal(wildcard: string): string {
  return wildcard === "\\" ? "\\\\" : `[${wildcard}]`;
}

async function runGit(top: string, args: string[], signal?: AbortSignal): Promise<string> {
  const failure = (cause: string, hint: string) =>
    invalidArgument(`Cannot find the pin files in ${oneLine(top)}: ${cause}`, hint);
  let output;
  try {
    const git = new Deno.Command("git", {
      // With --git-dir, git also accepts a checkout that another user owns, as in many CI containers.
      args: [`--git-dir=${join(top, ".git")}`, `--work-tree=${top}`, "-C", top, ...SETTINGS, ...args],
      // Git sees neither the token, nor the GIT_DIR and GIT_INDEX_FILE of a git hook that runs this.
      clearEnv: true,
      stdin: "null",
      signal,
    });
    output = await untilAborted(git.output(), signal);
  } catch (error) {
    if (signal?.aborted) {
      throw failure("git did not answer in time", "Try again, or allow more time with --deadline");
    }
    if (isPermissionError(error)) {
      throw new DecisionscopeError(
        "permission_denied",
        "Deno does not allow running git, which finds the pin files",
        {
          hint:
            "Add --allow-run=git to the deno command. If you used deno install, run it again with that and --force",
        },
      );
    }
    const cause = error instanceof Deno.errors.NotFound
      ? "git is not on the PATH"
      : `git did not start (${excerpt(String(error))})`;
    throw failure(cause, "Install git. Without it, verify and pin --refresh take only the names of files");
  }
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (output.success) return stdout;
  throw failure(
    `git failed (${excerpt(stderr) || `exit code ${output.code}`})`,
    "Repair the repository, so that git status works there. Or name the pin files",
  );
}
