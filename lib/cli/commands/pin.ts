import { concurrencySchema } from "../../pins/verify.ts";
import { querySchema } from "../../record/tools.ts";
import { invalidArgument } from "../../support/errors.ts";
import { quote } from "../../support/text.ts";
import { textSchema } from "../../schemas/validation.ts";
import { booleanFlag, defineCommand, pathFlag, pathOperands } from "../context/command.ts";
import { addPin } from "../gates/add_pin.ts";
import { refreshPins } from "../gates/refresh.ts";

const ADD = `"Are we shipping dark mode?"`;
const REFRESH = "--refresh .";

export default defineCommand({
  summary: "Save today's answer as a pin, for verify to check later",
  details:
    "It saves the pin in a file, and shows the answer. Read it: it may say no. If the question is pinned " +
    "with another answer, it needs a yes on a terminal, or --expect. With no --file it saves in " +
    "./decisions.lock on a terminal, and prints the pin anywhere else.\n" +
    "With --refresh it takes pin files and folders, as verify does. On a terminal it shows each change and " +
    "asks whether to accept it. Anywhere else it accepts none. Pins that are piped to it are printed again.",
  examples: [ADD, `${ADD} --type decision --file web/decisions.lock`, REFRESH],
  stopsWhen: "the decision is on hold, or a changed answer was not accepted",
  operand: "question",
  operandWith: { flag: "refresh", operand: "files" },
  flags: querySchema.partial().extend({
    file: pathFlag("The pin file. Adding a pin creates it if needed.").optional(),
    files: pathOperands("PATH", "A pin file or a folder."),
    expect: textSchema.optional().meta({
      placeholder: "DIGEST",
      description: "Only pin the answer that has this digest. verify prints it for a changed pin.",
    }),
    refresh: booleanFlag("Check every pin, review the changed ones, and upgrade format 1."),
    "accept-all": booleanFlag(
      "With --refresh: accept every replaced or edited decision, for a job whose result people review.",
    ),
    concurrency: concurrencySchema,
  }),

  run(
    { refresh, "accept-all": acceptsAll, file: name, files, expect, concurrency, question, ...filters },
    context,
  ) {
    if (refresh) {
      if (!question && !expect && Object.keys(filters).length === 0) {
        return refreshPins(
          name === undefined ? files : [name, ...files],
          { acceptsAll, concurrency },
          context,
        );
      }
      throw invalidArgument(
        "pin --refresh takes files or folders, and no question, filter or --expect",
        `For example: decisionscope pin ${REFRESH}`,
      );
    }
    if (!question) {
      throw invalidArgument("pin needs a question, or --refresh", `For example: decisionscope pin ${ADD}`);
    }
    if (/^(\S+\.lock|\.)$/.test(question)) {
      throw invalidArgument(
        `${quote(question)} looks like a pin file or a folder, not a question`,
        `For example: decisionscope pin ${ADD}`,
      );
    }
    if (acceptsAll) throw invalidArgument("--accept-all works only with --refresh", "Leave it out");
    return addPin({ question, ...filters }, { name, expect }, context);
  },
});
