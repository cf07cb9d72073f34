/** `verify`, with an exit code of its own for an outage. */
import { runFromSource } from "../lib/from_source.ts";

await runFromSource(["verify", ...Deno.args], { hasOutageCode: true });
