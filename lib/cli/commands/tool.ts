import { callTool } from "../../client/client.ts";
import { safeJson } from "../../support/text.ts";
import type { ToolName } from "../../record/tools.ts";
import { EXIT, type Invocation } from "../invocation.ts";

/** Serves every command that is named after a tool. */
export async function run({ name, args, io, endpoint }: Invocation): Promise<number> {
  const result = await callTool(endpoint(), { tool: name as ToolName, args });
  await io.stdout.write(`${safeJson(result, 2)}\n`);
  return EXIT.ok;
}
