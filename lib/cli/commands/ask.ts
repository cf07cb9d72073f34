import { querySchema } from "../../record/tools.ts";
import { holdFailure, verdictOf } from "../../record/verdict.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { escapeText, oneLine, safeJson } from "../../support/text.ts";
import { booleanFlag, defineCommand } from "../context/command.ts";
import { card } from "../render/card.ts";
import { describeDecision } from "../render/decision_text.ts";
import { createLayout } from "../render/layout.ts";

export default defineCommand({
  summary: "Print the answer to a question, or why there is none",
  details:
    "On a terminal it prints a card with the status, owner, source, dates, rationale, conditions and " +
    "earlier decisions. Into a pipe it prints only the answer's text.\n" +
    `An answer is not a yes: "Do not ship" exits 0 too. To gate an action, use pin and verify.`,
  examples: [
    `"Are we still shipping the new onboarding flow?"`,
    `"Who owns the pricing change?" --owner Priya --json`,
  ],
  stopsWhen: "there is no answer to act on, or the decision is blocked or reversed",
  operand: "question",
  flags: querySchema.extend({
    explain: booleanFlag("Print the card, even into a pipe."),
    json: booleanFlag("Print the verdict as one line of JSON, for a hold too."),
  }),

  async run({ explain, json, ...query }, { io, client }) {
    const { question, ...filters } = query;
    const verdict = verdictOf(await client().queryDecision(question, filters));
    const wantsCard: boolean = explain || io.stdout.isTerminal;
    if (json) await io.stdout.write(`${safeJson(verdict)}\n`);
    else if (wantsCard) {
      // A hold's card goes to stderr, so that nothing on stdout can be taken for an answer.
      const output = verdict.verdict === "hold" ? io.stderr : io.stdout;
      await output.write(card(verdict, { query, layout: await createLayout(output) }));
    } else if (verdict.verdict === "answer" && await io.stdout.write(`${escapeText(verdict.answer)}\n`)) {
      const { conditions } = describeDecision(verdict.result);
      if (conditions) await io.stderr.write(`Conditions: ${oneLine(conditions)}\n`);
    }
    if (verdict.verdict === "hold") throw holdFailure(verdict);
    return EXIT.ok;
  },
});
