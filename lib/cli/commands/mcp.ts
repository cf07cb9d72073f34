import { serveMcp } from "../../mcp/server.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { readLines } from "../lines.ts";
import { missingCommand } from "../parse.ts";
import { PRODUCT } from "../product.ts";
import { requireRedirect } from "../redirect.ts";

export async function run({ io, endpoint, isDemo, isBare }: Invocation): Promise<number> {
  requireRedirect(io, { what: "an MCP host's messages", example: "decisionscope mcp < requests.jsonl" });
  const streams = { lines: readLines(io.stdin), write: io.stdout.write };
  const { heardClient } = await serveMcp(streams, { endpoint, product: PRODUCT, isDemo });
  // A script whose command came out empty must not look as if it had passed.
  if (isBare && !heardClient) throw missingCommand();
  return EXIT.ok;
}
