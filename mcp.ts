/**
 * The MCP server on stdio. It does what `cli mcp` does, and takes the same options.
 *
 * ```sh
 * deno run --allow-net=app.rithmo.ai:443 --allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL \
 *   jsr:@decisionscope/decisionscope/mcp
 * ```
 *
 * @module
 */
import { processIo } from "./lib/cli/io.ts";
import { main } from "./lib/cli/main.ts";

if (import.meta.main) Deno.exit(await main(["mcp", ...Deno.args], processIo()));
