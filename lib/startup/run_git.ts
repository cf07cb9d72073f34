/** Runs git, which is the only program that is ever started. Git itself may start nothing, and download nothing. */
import { join } from "node:path";
import { untilAborted } from "../support/abort.ts";
import { addFlagsHint, invalidArgument, isPermissionError, notAllowed } from "../support/errors.ts";
import { excerpt, oneLine } from "../support/text.ts";
import { userHome } from "./home.ts";
import type { TimeLimit } from "./time_limit.ts";

interface Options {
  timeLimit: TimeLimit;
  input?: string;
  /** In a sparse clone with no blobs, the index would make git fetch a `.gitignore`. */
  withoutIndex?: boolean;
  /** For a command that exits 1 to say "no": whether this is what it prints then. */
  isNo?(stdout: string): boolean;
  /** What each field of the output ends in. */
  terminator?: string;
}

/** Returns the fields of the output. */
export async function runGit(top: string, args: string[], options: Options): Promise<string[]> {
  const { timeLimit, input, withoutIndex, isNo, terminator = "\0" } = options;
  const failure = (cause: string, hint: string) =>
    invalidArgument(`Cannot find the pin files in ${oneLine(top)}: ${cause}`, hint);
  const signal = AbortSignal.timeout(Math.max(0, Math.round(timeLimit.endsAt - Date.now())));
  const absentPath = join(top, crypto.randomUUID());
  let output;
  try {
    const git = new Deno.Command("git", {
      // With --git-dir, git also accepts a checkout that another user owns, as in many CI containers.
      // Up to git 2.35, core.fsmonitor=false would name a program.
      args: [
        `--git-dir=${join(top, ".git")}`,
        `--work-tree=${top}`,
        "-C",
        top,
        "-c",
        "core.fsmonitor=",
        ...args,
      ],
      // Git sees neither the token, nor the GIT_DIR and GIT_INDEX_FILE of a git hook that runs this.
      clearEnv: true,
      env: {
        // With no home at all, a ~ in any setting is fatal.
        HOME: userHome() ?? absentPath,
        // Unlike protocol.allow, this outranks the repository's own settings.
        GIT_ALLOW_PROTOCOL: "",
        ...withoutIndex && { GIT_INDEX_FILE: absentPath },
      },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      signal,
    }).spawn();
    // If git ends before it has read this, its exit code says why.
    new Blob([input ?? ""]).stream().pipeTo(git.stdin).catch(() => {});
    output = await untilAborted(git.output(), signal);
  } catch (error) {
    if (signal.aborted) {
      throw failure("git did not answer in time", `Try again, or allow more time with ${timeLimit.flag}`);
    }
    if (isPermissionError(error)) {
      throw notAllowed("running git, which finds the pin files", addFlagsHint("--allow-run=git"));
    }
    const isMissing = error instanceof Deno.errors.NotFound;
    throw failure(
      isMissing ? "git is not on the PATH" : `git did not start (${excerpt(String(error))})`,
      "Install git",
    );
  }
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  const hasEnded = output.success || (output.code === 1 && isNo?.(stdout));
  // A warning is no failure. But git reports some damage, such as a tree that it cannot read, and still exits 0.
  if (hasEnded && !/^error: /m.test(stderr)) return stdout.split(terminator).slice(0, -1);
  throw failure(
    `git failed (${excerpt(stderr) || `exit code ${output.code}`})`,
    "Run git ls-files there, and fix anything that it reports",
  );
}
