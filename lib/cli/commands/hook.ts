import * as z from "zod";
import { badEvent, readEvent } from "../../hook/event.ts";
import { needsReply } from "../../hook/guard.ts";
import { within } from "../../support/abort.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { HOOK_DEADLINE_SECONDS, TIMEOUT_SECONDS } from "../../support/limits.ts";
import { safeJson } from "../../support/text.ts";
import { textSchema } from "../../support/validation.ts";
import { defineCommand, pinFilesOperand, secondsFlag } from "../context/command.ts";

const guardSchema = textSchema.refine(
  // Such a guard would match nothing, and every command would go ahead.
  (source) => !/^(["']).*\1$/s.test(source),
  "is still in quotes, which this shell did not remove. Use double quotes, once",
).transform((source, context) => {
  try {
    // A command may have several lines, and ^ should match the start of each.
    return new RegExp(source, "m");
  } catch (error) {
    context.addIssue(`is not a regular expression: ${(error as Error).message.split(": ").at(-1)}`);
    return z.NEVER;
  }
});

export default defineCommand({
  summary: "Give a coding agent the pins, and stop it where one has changed",
  details:
    "Claude Code, Codex or Gemini CLI runs this as a hook, with an event on stdin. A pin file governs its " +
    "own folder and everything below it. With no FILE it takes decisions.lock.\n" +
    "It blocks an edit of a pin file, an edit under a pin that is changed or on hold, and a guarded command " +
    "unless every pin stands.",
  examples: [`decisions.lock "services/*/decisions.lock" --guard "git push|deploy"`],
  exitCodes: [["0", "The agent may go on."], ["2", "Blocked, or failed. The reason is on stderr."]],
  operand: "files",
  flags: z.object({
    files: pinFilesOperand,
    guard: guardSchema.optional().meta({
      placeholder: "REGEX",
      description: "The shell commands that need every pin to stand. Without it, all of them do.",
    }),
    deadline: secondsFlag(TIMEOUT_SECONDS, "The time limit of the whole run.").default(HOOK_DEADLINE_SECONDS),
  }),

  async run({ guard, deadline }, { io, client, prepared }) {
    const remainingMs = () => Math.round(prepared.startedAt + deadline * 1000 - Date.now());
    if (io.stdin.isTerminal) throw badEvent("is missing: stdin is a terminal");
    // An event that is already waiting is read even if starting up took all the time.
    const event = await within(Math.max(remainingMs(), 250), readEvent(io.stdin));
    if (!event) throw badEvent(`did not arrive within ${deadline} s`);
    if (!needsReply(event, guard)) return EXIT.ok;

    const [{ replyTo }, { projectOf }] = await Promise.all([
      import("../../hook/reply.ts"),
      import("../gates/hook_project.ts"),
    ]);
    const { block, output } = await replyTo(event, projectOf(prepared.pinSet!), { client, remainingMs });
    if (block) await io.stderr.write(`${block}\n`);
    else if (output) await io.stdout.write(`${safeJson(output)}\n`);
    return block ? EXIT.block : EXIT.ok;
  },
});
