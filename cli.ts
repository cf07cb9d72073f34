/**
 * The command line. `--help` lists the commands.
 *
 * ```sh
 * deno run --allow-net=app.rithmo.ai:443 --allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL \
 *   jsr:@decisionscope/decisionscope/cli ask "Are we shipping dark mode?"
 * ```
 *
 * @module
 */
import { processIo } from "./lib/cli/io.ts";
import { main } from "./lib/cli/main.ts";

if (import.meta.main) Deno.exit(await main(Deno.args, processIo()));
