import * as z from "zod";
import { invalidArgument } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { booleanFlag, defineCommand } from "../context/command.ts";
import { withRequiredAddress } from "../context/connection.ts";
import { stdinLines } from "../context/io.ts";
import { PRODUCT } from "../context/product.ts";

export default defineCommand({
  summary: "Serve the record's tools to an MCP host, on stdio",
  details: "An MCP host starts this, with the token in its environment. It lists its tools with no token " +
    "and no network, and exits at the end of its input.",
  examples: ["", "--demo"],
  flags: z.object({
    "require-url": booleanFlag("Never use the default address. With no address, each call fails."),
  }),

  async run({ "require-url": requiresUrl }, { io, client, options, globals, prepared }) {
    const lines = stdinLines(
      io,
      "An MCP host starts this command. To try it: decisionscope mcp < requests.jsonl",
    );
    // Imported here, so that help and completions do not load the SDK.
    const { serveMcp } = await import("../../mcp/server.ts");
    const { receivedMessage } = await serveMcp({ lines, write: io.stdout.write }, {
      client: requiresUrl ? withRequiredAddress(client, options) : client,
      product: PRODUCT,
      isDemo: globals.demo,
    });
    // A script whose command came out empty must not look as if it had passed.
    if (!prepared.line.command && !receivedMessage) {
      throw invalidArgument("No command was given", "See decisionscope --help");
    }
    return EXIT.ok;
  },
});
