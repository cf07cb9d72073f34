import { TOOLS } from "../../record/tools.ts";
import { defineCommand } from "../context/command.ts";
import { printJson } from "../render/print_json.ts";

export default defineCommand({
  summary: "Print the token's organization and scopes, as JSON",
  details: "Reading needs the scope mcp:read. To check the whole setup, use doctor.",
  examples: [""],
  flags: TOOLS.whoami.input,
  run: async (_, { io, client }) => printJson(io, await client().whoami()),
});
