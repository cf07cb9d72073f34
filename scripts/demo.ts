/** `deno task demo`: a short tour on the sample decisions. */
import { outputOf } from "../lib/cli/context/io.ts";
import { createLayout } from "../lib/cli/render/layout.ts";
import { sleep } from "../lib/support/abort.ts";
import { story } from "./story.ts";

const READING_TIME_MS = 2500;

const stdout = outputOf(Deno.stdout, "stdout");
const layout = await createLayout(stdout);
await stdout.write("A tour of decisionscope on sample decisions, with no token and no network.\n");
const look = { columns: stdout.columns(), hasColour: stdout.hasColour };
for await (const { caption, command, screen, code } of story(look)) {
  const ending = layout.paint(`exit code ${code}`, code === 0 ? "green" : "red");
  await stdout.write(
    `\n${layout.paint(`# ${caption}`, "cyan")}\n$ ${layout.paint(command, "bold")}\n${screen}${ending}\n`,
  );
  if (stdout.isTerminal) await sleep(READING_TIME_MS);
}
// Whoever started this through npx may have no deno on their PATH.
const deno = Deno.execPath().includes("_npx") ? `npx --yes deno@${Deno.version.deno}` : "deno";
await stdout.write(
  `\nTry your own:\n  ${deno} run cli.ts --demo ask "Are we shipping offline mode?"\n  ${deno} run cli.ts --demo list --after 7d\n`,
);
