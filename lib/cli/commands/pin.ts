import { digestOf, isSameTerms, type Pin, pin } from "../../pins/pin.ts";
import { formatPin } from "../../pins/pin_file.ts";
import { concurrencySchema } from "../../pins/verify.ts";
import { querySchema } from "../../record/tools.ts";
import type { Query } from "../../record/types.ts";
import { DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { excerpt, quote } from "../../support/text.ts";
import { textSchema } from "../../support/validation.ts";
import { booleanFlag, type Context, defineCommand, EXIT, pathFlag } from "../command.ts";
import { UserFile } from "../files/user_file.ts";
import { editPinFile, readPinFileToChange } from "../gates/pin_store.ts";
import { refreshPins } from "../gates/refresh.ts";
import { questionOf } from "../render/decision_text.ts";
import { changeRows, termRows } from "../render/gate_rows.ts";
import { createLayout, type Layout } from "../render/layout.ts";

const ADD = `"Are we shipping dark mode?" --file decisions.lock`;
const REFRESH = "--refresh --file decisions.lock";

export default defineCommand({
  summary: "Save today's answer as a pin, for verify to check later",
  details:
    "It adds the pin to the file, or replaces the pin of the same question, and shows the answer. Read " +
    "it: it may say no.\n" +
    "With --refresh on a terminal, it shows each changed pin and asks whether to accept the new answer. " +
    "Anywhere else it accepts none.\n" +
    "Without --file it prints the pin, and --refresh reads the pins from stdin and prints them.",
  examples: [ADD, REFRESH],
  stopsWhen: "the decision is on hold, or a changed answer was not accepted",
  operand: "question",
  flags: querySchema.partial().extend({
    file: pathFlag("The pin file. Adding a pin creates it if needed.").optional(),
    expect: textSchema.optional().meta({
      placeholder: "DIGEST",
      description: "Only pin the answer that has this digest. verify prints it for a changed pin.",
    }),
    refresh: booleanFlag("Check every pin, and review the changed ones."),
    "accept-all": booleanFlag(
      "With --refresh: accept every changed answer, for a job whose result people review.",
    ),
    concurrency: concurrencySchema,
  }),

  run({ refresh, "accept-all": acceptsAll, file: name, expect, concurrency, question, ...filters }, context) {
    if (refresh) {
      if (!question && !expect && Object.keys(filters).length === 0) {
        return refreshPins({ name, acceptsAll, concurrency }, context);
      }
      throw invalidArgument(
        "pin --refresh takes one --file, and no question, filter or --expect",
        `For example: decisionscope pin ${REFRESH}`,
      );
    }
    if (!question) {
      throw invalidArgument("pin needs a question, or --refresh", `For example: decisionscope pin ${ADD}`);
    }
    if (name === undefined && /^\S+\.lock$/.test(question)) {
      throw invalidArgument(
        `${quote(question)} looks like a pin file, not a question`,
        `For example: decisionscope pin ${ADD}`,
      );
    }
    if (acceptsAll) throw invalidArgument("--accept-all works only with --refresh", "Leave it out");
    return addPin({ question, ...filters }, { name, expect }, context);
  },
});

async function addPin(
  query: Query,
  { name, expect }: { name?: string; expect?: string },
  { io, client }: Context,
): Promise<number> {
  const file = name === undefined ? undefined : new UserFile(name, "write", io);
  // A file that cannot be changed is reported before any request.
  if (file) await readPinFileToChange(file);

  const pinned = await pin(client(), query);
  if (expect && expect.trim().toLowerCase() !== await digestOf(pinned)) {
    const conditions = pinned.conditions ? ` Conditions: ${excerpt(pinned.conditions)}` : "";
    throw new DecisionscopeError(
      "hold",
      `This is not the expected answer. The record now says: ${excerpt(pinned.answer)}${conditions}`,
      {
        hint: "Nothing was pinned. Run verify again, and read the new answer",
      },
    );
  }
  const replaced = file ? await editPinFile(file, (pins) => pins.set(pinned)) : [];
  if (file || await io.stdout.write(`${formatPin(pinned)}\n`)) {
    await io.stderr.write(receipt(pinned, { replaced, file, layout: await createLayout(io.stderr) }));
  }
  return EXIT.ok;
}

function receipt(
  pinned: Pin,
  { replaced, file, layout }: { replaced: Pin[]; file?: UserFile; layout: Layout },
): string {
  const different = replaced.filter((old) => !isSameTerms(old, pinned));
  const lead = different.length > 0 ? "Renewed: " : replaced.length > 0 ? "Already pinned: " : "Pinned: ";
  const rows = different.length > 0
    ? different.flatMap((old) => changeRows(old, pinned, layout.hasColour))
    : termRows("Answer", pinned);
  return layout.heading(`${questionOf(pinned.query)}${file ? ` [${file.label}]` : ""}`, { lead }) +
    layout.table([...rows, [
      "Note",
      replaced.length > 1 ? `${replaced.length} pins of this question became one.` : undefined,
    ]]) +
    layout.heading('Read it: verify passes as long as it stays the same, even if the answer is "no".', {
      style: "dim",
    });
}
