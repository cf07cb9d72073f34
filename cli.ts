/**
 * The command line. `--help` lists the commands.
 *
 * ```sh
 * deno run --no-config --allow-net=app.rithmo.ai:443 --allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL \
 *   jsr:@decisionscope/decisionscope/cli ask "Are we shipping dark mode?"
 * ```
 *
 * @module
 */
import { refuseNode, runFromSource } from "./lib/from_source.ts";

if (typeof Deno === "undefined") refuseNode();
else if (import.meta.main) await runFromSource(Deno.args);
