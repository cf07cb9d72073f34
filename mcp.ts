/**
 * The MCP server on stdio. It does what `cli mcp` does, and takes the same options.
 *
 * ```sh
 * deno run --no-config --allow-net=app.rithmo.ai:443 --allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL \
 *   jsr:@decisionscope/decisionscope/mcp
 * ```
 *
 * @module
 */
import { refuseNode, runFromSource } from "./lib/from_source.ts";

if (typeof Deno === "undefined") refuseNode();
else if (import.meta.main) await runFromSource(["mcp", ...Deno.args]);
