/** The GitHub Action: runs `verify`, writes its report to the job summary, and exits with its code. */
import { DecisionscopeError } from "../lib/support/errors.ts";
import { verifyCommand } from "./command.ts";

const USAGE_ERROR = 2;

async function runAction(env: Record<string, string>): Promise<number> {
  const summarize = (markdown: string) =>
    Deno.writeTextFile(env.GITHUB_STEP_SUMMARY, markdown, { append: true });

  async function reportUnchecked(message: string): Promise<void> {
    console.error(`::error::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
    await summarize("## ❌ Do not proceed: no pin was checked\n\nThe step's log says why.\n");
  }

  let command;
  try {
    command = verifyCommand(env);
  } catch (error) {
    if (!(error instanceof DecisionscopeError)) throw error;
    await reportUnchecked(`${error.message}. ${error.hint}`);
    return USAGE_ERROR;
  }
  const { code, stdout } = await new Deno.Command(Deno.execPath(), { ...command, stderr: "inherit" })
    .output();
  if (stdout.length > 0) await summarize(new TextDecoder().decode(stdout));
  else await reportUnchecked("No pin was checked. The step's log says why");
  return code;
}

if (import.meta.main) Deno.exit(await runAction(Deno.env.toObject()));
