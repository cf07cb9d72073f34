/** The test record on the wire: a stateless MCP endpoint that answers in JSON. */
import { type Fields, fieldsOf, isFields, jsonOf } from "../support/json.ts";
import { checkArguments } from "../record/parameters.ts";
import { HANDSHAKE_VERSION, RPC_ERROR } from "../record/protocol.ts";
import { toolDefinitions } from "../record/tool_definitions.ts";
import { isToolName, TOOLS } from "../record/tools.ts";
import { READ_SCOPE } from "../record/access.ts";
import type { Query } from "../record/types.ts";
import { type Fault, faultyResponse } from "./faults.ts";
import type { Ledger } from "./ledger.ts";
import { rpcError, rpcResult, toolError, toolResult } from "./replies.ts";

export interface Service {
  ledger: Ledger;
  orgId: string;
  token: string;
  /** Each takes the place of one reply, in order. */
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
  const message = jsonOf(await request.text());
  if (!isFields(message)) return rpcError(null, { code: RPC_ERROR.parse, message: "Parse error" }, 400);
  const { id, method } = message;
  if (id === undefined) return new Response(null, { status: 202 });

  const params = fieldsOf(message.params);
  const [next] = service.faults;
  if (next) {
    if (--next.times <= 0) service.faults.shift();
    return faultyResponse(next.fault, { id, tool: params.name, signal: request.signal });
  }
  const result = resultOf(service, { method, params });
  return result
    ? rpcResult(id, result)
    : rpcError(id, { code: RPC_ERROR.methodNotFound, message: "Method not found" });
}

function resultOf(
  service: Service,
  { method, params }: { method: unknown; params: Fields },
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

function callTool({ ledger, orgId }: Service, { name, arguments: given }: Fields): object {
  const tools: Record<string, (args: Fields) => object> = {
    query_decision: (args) => ledger.query(args as unknown as Query),
    list_decision_changes: (args) => ledger.feed.page(args),
    whoami: () => ({ org_id: orgId, scopes: [READ_SCOPE] }),
  };
  if (!isToolName(name) || !tools[name]) return toolError(`Tool ${name} not found`);
  try {
    return toolResult(tools[name](checkArguments(TOOLS[name].parameters, fieldsOf(given))));
  } catch (error) {
    return toolError((error as Error).message);
  }
}
