import { pin } from "../../pins/pin.ts";
import { formatPin, PinFile } from "../../pins/pin_file.ts";
import { invalidArgument } from "../../support/errors.ts";
import type { Query } from "../../record/types.ts";
import { questionOf } from "../render/decision_text.ts";
import {
  checkBlock,
  conclusion,
  exitCodeOf,
  nextStep,
  REFRESH_EXAMPLE,
  sharesMainError,
  termRows,
  verifyWithProgress,
} from "../render/gate_report.ts";
import { booleanFlag, type Context, defineCommand, EXIT } from "../command.ts";
import { createLayout } from "../render/layout.ts";
import { stdinLines } from "../io.ts";
import { querySchema } from "../../record/tools.ts";

export default defineCommand({
  summary: "Print today's answer as a pin, for verify to check later",
  details: "It prints one line for a pin file, and shows the answer on stderr. Read it: it may be a no.",
  examples: [
    `"Are we shipping dark mode?" >> decisions.lock`,
    "--refresh < decisions.lock > new && mv new decisions.lock",
  ],
  stopsWhen: "the record holds, or a changed answer was not accepted",
  operand: "question",
  flags: querySchema.partial().extend({
    refresh: booleanFlag("Check the pin file on stdin, and print it with the accepted answers."),
    "accept-all": booleanFlag("With --refresh: accept every changed answer."),
  }),

  run({ refresh, "accept-all": acceptsAll, question, ...filters }, context) {
    if (!refresh && question) return pinOne({ question, ...filters }, context);
    if (!refresh) {
      throw invalidArgument(
        "pin needs a question, or --refresh",
        `For example: decisionscope pin "Are we shipping?"`,
      );
    }
    if (!question && Object.keys(filters).length === 0) return refreshPins(context, acceptsAll);
    throw invalidArgument("pin --refresh takes no question and no filter", `Use it as: ${REFRESH_EXAMPLE}`);
  },
});

async function pinOne(query: Query, { io, client }: Context): Promise<number> {
  const pinned = await pin(client(), query);
  if (!await io.stdout.write(`${formatPin(pinned)}\n`)) return EXIT.ok;
  const layout = await createLayout(io.stderr);
  await io.stderr.write(
    layout.heading(questionOf(query), { lead: "Pinned: " }) +
      layout.table(termRows("Answer", pinned, "bold")) +
      layout.heading("Read it: verify passes while the record says this, even if it is a no.", {
        style: "dim",
      }),
  );
  return EXIT.ok;
}

async function refreshPins({ io, client }: Context, acceptsAll: boolean): Promise<number> {
  const file = await PinFile.read(stdinLines(io, REFRESH_EXAMPLE));
  const [lines, entries] = [file.lines, file.requirePins()];
  const checks = await verifyWithProgress(client(), entries.map((entry) => entry.pin), io);
  const layout = await createLayout(io.stderr);
  const isSaidOnce = sharesMainError(checks);

  const report = checks.map((check, index) => {
    const { pin, line } = entries[index];
    if (check.state === "stands" || isSaidOnce(check)) return "";
    if (check.state !== "changed" || !acceptsAll) {
      return checkBlock(check, { layout, line, more: [["Next", nextStep(check)]] });
    }
    lines[line - 1] = formatPin({ ...pin, ...check.current });
    return checkBlock(check, { layout, line, word: "renewed" });
  });
  const remaining = checks.filter(({ state }) => state !== "changed" || !acceptsAll);
  const exitCode = exitCodeOf(remaining);
  if (exitCode !== EXIT.ok) report.push(conclusion(remaining));
  if (await io.stdout.write(`${lines.join("\n")}\n`)) await io.stderr.write(report.join(""));
  return exitCode;
}
