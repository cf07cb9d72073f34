import { concurrencySchema } from "../../pins/verify.ts";
import { querySchema } from "../../record/tools.ts";
import { invalidArgument } from "../../support/errors.ts";
import { quote } from "../../support/text.ts";
import { textSchema } from "../../support/validation.ts";
import { booleanFlag, defineCommand, pathFlag, pinFilesOperand } from "../context/command.ts";
import { addPin } from "../gates/add_pin.ts";
import { refreshPins } from "../gates/refresh.ts";

const ADD = `"Are we shipping dark mode?" --file decisions.lock`;
const REFRESH = `--refresh decisions.lock "services/*/decisions.lock"`;

export default defineCommand({
  summary: "Save today's answer as a pin, for verify to check later",
  details:
    "It adds the pin to the file, and shows the answer. Read it: it may say no. If the question is pinned " +
    "with another answer, it needs a yes on a terminal, or --expect.\n" +
    "With --refresh it takes pin files and patterns in place of a question. On a terminal it shows each " +
    "change and asks whether to accept it. Anywhere else it accepts none.\n" +
    "With no file it prints the pin, and --refresh reads the pins from stdin and prints them.",
  examples: [ADD, REFRESH],
  stopsWhen: "the decision is on hold, or a changed answer was not accepted",
  operand: "question",
  operandWith: { flag: "refresh", operand: "files" },
  flags: querySchema.partial().extend({
    file: pathFlag("The pin file. Adding a pin creates it if needed.").optional(),
    files: pinFilesOperand,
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
        "pin --refresh takes files, and no question, filter or --expect",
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
