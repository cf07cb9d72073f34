/** The test record's replies, in MCP's format. */

export function rpcResult(id: unknown, result: object): Response {
  return Response.json({ jsonrpc: "2.0", id, result });
}

export function rpcError(id: unknown, error: { code: number; message: string }, status = 200): Response {
  return Response.json({ jsonrpc: "2.0", id, error }, { status });
}

export function toolResult(payload: object): object {
  return { content: [{ type: "text", text: JSON.stringify(payload) }], structuredContent: payload };
}

export function toolError(text: string): object {
  return { content: [{ type: "text", text }], isError: true };
}
