import * as z from "zod";
import { readVariable, unquote } from "../../settings/environment.ts";
import type { ClientOptions } from "../../client/settings.ts";
import { compileGuard } from "../../startup/hook/guard.ts";
import { HOSTED_URL, URL_VARIABLE } from "../../settings/names.ts";
import { DecisionscopeError, fromPlainError } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { HOOK_DEADLINE_SECONDS, TIMEOUT_SECONDS } from "../../support/limits.ts";
import { safeJson } from "../../support/text.ts";
import { textSchema } from "../../schemas/validation.ts";
import { defineCommand, pathOperands, secondsFlag } from "../context/command.ts";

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
    "pushes, publishes or deploys unless every pin of the repository stands. It also blocks the common ways to " +
    "change a pin.\n" +
    `It needs ${URL_VARIABLE}, even for the hosted service.`,
  examples: ["", `--guard "make ship|promote"`],
  exitCodes: [["0", "The agent may go on."], ["2", "Blocked, or failed. The reason is on stderr."]],
  operand: "files",
  flags: z.object({
    files: pathOperands("FILE", "A pin file."),
    guard: guardSchema.optional().meta({
      placeholder: "REGEX",
      description: "Also guard the shell commands that match this. A dot guards them all.",
    }),
    deadline: secondsFlag(TIMEOUT_SECONDS, "The time limit of the whole run.").default(HOOK_DEADLINE_SECONDS),
  }),

  async run({ deadline }, { io, client, options, prepared }) {
    const input = prepared.hook!;
    if ("failure" in input) throw fromPlainError(input.failure);
    if (!input.scope) return EXIT.ok;

    const { replyTo } = await import("../../hook/reply.ts");
    const { block, output } = await replyTo(input.event, input.scope, {
      endsAt: input.startedAt + deadline * 1000,
      client() {
        requireAddress(options);
        return client();
      },
    });
    if (block) await io.stderr.write(`${block}\n`);
    if (output) await io.stdout.write(`${safeJson(output)}\n`);
    return block ? EXIT.block : EXIT.ok;
  },
});

/** Nobody typed this command, and most records are self-hosted, so the default may be someone else's server. */
function requireAddress({ url }: ClientOptions): void {
  if (url !== undefined || unquote(readVariable(URL_VARIABLE) ?? "")) return;
  throw new DecisionscopeError(
    "invalid_settings",
    `${URL_VARIABLE} is not set, and the hook has no default address`,
    {
      hint: `Set it to your record's address. For the hosted service that is ${HOSTED_URL}`,
    },
  );
}
