/** The test record on the wire: a stateless MCP endpoint that answers in JSON. */
import * as z from "zod";
import { READ_SCOPE } from "../settings/names.ts";
import { HANDSHAKE_VERSION, RPC_ERROR } from "../record/protocol.ts";
import { toolDefinitions, TOOLS } from "../record/tools.ts";
import { parseJson } from "../support/json.ts";
import { anyValue, lenientObject, lenientText } from "../schemas/lenient.ts";
import { validateOptions } from "../schemas/validation.ts";
import { type Fault, faultyResponse } from "./faults.ts";
import type { Ledger } from "./ledger.ts";
import { rpcError, rpcResult, toolError, toolResult } from "./replies.ts";

const messageSchema = z.object({
  id: anyValue,
  method: lenientText,
  params: lenientObject({ name: lenientText, arguments: anyValue }),
});

type Message = z.output<typeof messageSchema>;

export interface Service {
  ledger: Ledger;
  orgId: string;
  token: string;
  /** Each replaces one reply, in order. */
  faults: { fault: Fault; times: number }[];
}

export async function serve(service: Service, request: Request): Promise<Response> {
  if (!/^\/api\/mcp\/?$/.test(new URL(request.url).pathname)) {
    return new Response("Not found", { status: 404 });
  }
  if (request.headers.get("authorization") !== `Bearer ${service.token}`) {
    return Response.json({ error: "invalid_token" }, { status: 401 });
  }
  if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
  const message = messageSchema.safeParse(parseJson(await request.text())).data;
  if (!message) return rpcError(null, { code: RPC_ERROR.parse, message: "Parse error" }, 400);
  const { id, params } = message;
  if (id === undefined) return new Response(null, { status: 202 });

  const [next] = service.faults;
  if (next) {
    if (--next.times <= 0) service.faults.shift();
    return faultyResponse(next.fault, { id, tool: params.name, signal: request.signal });
  }
  const result = resultOf(service, message);
  return result
    ? rpcResult(id, result)
    : rpcError(id, { code: RPC_ERROR.methodNotFound, message: "Method not found" });
}

function resultOf(
  service: Service,
  { method, params }: Message,
): object | undefined {
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "test-record", version: "1.0.0" };
      return { protocolVersion: HANDSHAKE_VERSION, capabilities: { tools: {} }, serverInfo };
    }
    case "ping":
      return {};
    case "tools/list":
      return { tools: toolDefinitions() };
    case "tools/call":
      return callTool(service, params);
  }
}

function callTool({ ledger, orgId }: Service, { name, arguments: given }: Message["params"]): object {
  const args = <T>({ input }: { input: z.ZodType<T> }) => validateOptions(input, given ?? {});
  try {
    if (name === "query_decision") return toolResult(ledger.query(args(TOOLS[name])));
    if (name === "list_decision_changes") return toolResult(ledger.feed.page(args(TOOLS[name])));
    if (name === "whoami") return toolResult({ org_id: orgId, scopes: [READ_SCOPE] });
    return toolError(`Tool ${name} not found`);
  } catch (error) {
    return toolError((error as Error).message);
  }
}
