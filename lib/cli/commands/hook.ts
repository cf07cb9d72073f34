import * as z from "zod";
import { compileGuard } from "../../startup/hook/guard.ts";
import { fromPlainError } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { HOOK_DEADLINE_SECONDS, TIMEOUT_SECONDS } from "../../support/limits.ts";
import { safeJson } from "../../support/text.ts";
import { textSchema } from "../../schemas/validation.ts";
import { defineCommand, pathOperands, secondsFlag } from "../context/command.ts";
import { withRequiredAddress } from "../context/connection.ts";

// The first two kinds of guard would never match, so the commands that they are meant for would go ahead.
const guardSchema = textSchema.refine(
  (source) => !/^(["']).*\1$/s.test(source),
  "is still in quotes, which this shell did not remove. Use double quotes, once",
).refine(
  (source) => !/\p{Cc}/u.test(source),
  "has a control character. In JSON, \\b is a backspace: write \\\\b",
).superRefine((source, context) => {
  try {
    compileGuard(source);
  } catch (error) {
    context.addIssue(`is not a regular expression: ${(error as Error).message.split(": ").at(-1)}`);
  }
});

export default defineCommand({
  summary: "Give a coding agent the pins, and stop it where one has changed",
  details:
    "A coding agent runs this as a hook, with an event on stdin. It finds the pin files that apply to " +
    "the event, and says nothing where there are none. Name a FILE only if verify . would not find it.\n" +
    "It blocks an edit if a pin that governs the file has changed or is on hold. It blocks a command that " +
    "pushes, publishes or deploys unless every pin of the repository stands. A push that names a working " +
    "branch, as git push origin fix/login does, is blocked only by the pins that govern the folder that it runs " +
    "in. It also blocks the common ways to change a pin. After a command such as git pull, it gives the agent " +
    "the pins that were just written.",
  needsAddress: true,
  examples: ["", `--guard "make ship|promote"`],
  exitCodes: [["0", "The agent may go on."], [
    "2",
    "Blocked, or the hook itself failed before a tool. The reason is on stderr.",
  ]],
  operand: "files",
  flags: z.object({
    files: pathOperands("FILE", "A pin file."),
    guard: guardSchema.optional().meta({
      placeholder: "REGEX",
      description: "Also guard the shell commands that match this. A dot guards them all.",
    }),
    deadline: secondsFlag(TIMEOUT_SECONDS, "The time limit of the whole run.").default(HOOK_DEADLINE_SECONDS),
  }),

  async run(_, { io, client, options, prepared }) {
    const input = prepared.hook!;
    if ("failure" in input) throw fromPlainError(input.failure);
    if (!input.scope) return EXIT.ok;

    const { replyTo } = await import("../../hook/reply.ts");
    const { block, output } = await replyTo(input.event, input.scope, {
      endsAt: input.endsAt,
      client: withRequiredAddress(client, options),
    });
    if (block) await io.stderr.write(`${block}\n`);
    if (output) await io.stdout.write(`${safeJson(output)}\n`);
    return block ? EXIT.block : EXIT.ok;
  },
});
