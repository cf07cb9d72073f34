import { explainTimeAsCursor } from "../../client/cursor_hints.ts";
import { TOOLS } from "../../record/tools.ts";
import { defineCommand } from "../context/command.ts";
import { printJson } from "../render/print_json.ts";

export default defineCommand({
  summary: "Print one page of the change feed, as JSON",
  details: TOOLS.list_decision_changes.description,
  examples: ["--since 0_ --limit 200", ""],
  flags: TOOLS.list_decision_changes.input,
  async run(request, { io, client }) {
    const page = await client().listDecisionChanges(request).catch((error) => {
      throw explainTimeAsCursor(error, request.since, "Use --after with list, drain, watch or mirror");
    });
    return printJson(io, page);
  },
});
