import { querySchema } from "../../record/tools.ts";
import { defineCommand } from "../context/command.ts";
import { printJson } from "../render/print_json.ts";

export default defineCommand({
  summary: "Print the record's whole result for a question, as JSON",
  details: "The field result is found, found_record or no_record. The exit code is 0 for all of them, even " +
    "for a blocked decision. To stop on a hold, use ask or verify.",
  examples: [
    `"Are we still shipping the new onboarding flow?"`,
    `"Who owns the pricing change?" --type action_item --owner Priya --surface jira`,
  ],
  operand: "question",
  flags: querySchema,
  run: async ({ question, ...filters }, { io, client }) =>
    printJson(io, await client().queryDecision(question, filters)),
});
