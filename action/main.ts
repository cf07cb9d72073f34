/** The GitHub Action: runs `verify`, writes the job summary and the output `result`, and exits with its code. */
import { DecisionscopeError } from "../lib/support/errors.ts";
import { EXIT } from "../lib/support/exit_codes.ts";
import { verifyCommand } from "./command.ts";
import { fitSummary } from "./summary.ts";

/** By the exit code of `verify`. Any other code is `failed`. */
const RESULTS: Record<number, string> = {
  [EXIT.ok]: "stands",
  [EXIT.doNotProceed]: "blocked",
  [EXIT.outage]: "outage",
};

async function runAction(env: Record<string, string>): Promise<number> {
  const append = (path: string, text: string) => Deno.writeTextFile(path, text, { append: true });

  /** start.sh has already set the result to `failed`. */
  async function reportUnchecked(message: string): Promise<void> {
    console.error(`::error::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
    await append(
      env.GITHUB_STEP_SUMMARY,
      "## ❌ Do not proceed: no pin was checked\n\nThe step's log says why.\n",
    );
  }

  let command;
  try {
    command = verifyCommand(env);
  } catch (error) {
    if (!(error instanceof DecisionscopeError)) throw error;
    await reportUnchecked(`${error.message}. ${error.hint}`);
    return EXIT.usage;
  }
  const { code, stdout } = await new Deno.Command(Deno.execPath(), { ...command, stderr: "inherit" })
    .output();
  const report = new TextDecoder().decode(stdout);
  if (!report) {
    await reportUnchecked("No pin was checked. The step's log says why");
    return code || EXIT.failed;
  }
  await append(env.GITHUB_STEP_SUMMARY, fitSummary(report));
  await append(env.GITHUB_OUTPUT, `result=${RESULTS[code] ?? "failed"}\n`);
  return code === EXIT.outage ? EXIT.failed : code;
}

if (import.meta.main) Deno.exit(await runAction(Deno.env.toObject()));
