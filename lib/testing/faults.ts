import { unavailable } from "./ledger.ts";
import { rpcResult, toolError, toolResult } from "./replies.ts";

/**
 * A way for one request to go wrong:
 * - an HTTP status, with a `Retry-After` in seconds if you like;
 * - `"network"`: the connection fails;
 * - `"cut"`: the reply stops half-way;
 * - `"stall"`: no reply comes;
 * - `"tool_error"`: the tool throws, which gives HTTP 200;
 * - `"record_unavailable"`: a question gets that hold, and another call that tool error.
 */
export type Fault =
  | { status: number; retryAfter?: number }
  | "network"
  | "cut"
  | "stall"
  | "tool_error"
  | "record_unavailable";

export function faultyResponse(
  fault: Fault,
  { id, tool, signal }: { id: unknown; tool: unknown; signal: AbortSignal },
): Response | Promise<Response> {
  switch (fault) {
    case "network":
      throw new TypeError("Connection reset (an injected fault)");
    case "cut":
      return new Response(`{"jsonrpc":"2.0","id":`, { headers: { "content-type": "application/json" } });
    case "stall":
      return new Promise((_, reject) => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => reject(signal.reason));
      });
    case "tool_error":
      return rpcResult(id, toolError("an injected fault"));
    case "record_unavailable":
      return rpcResult(
        id,
        tool === "query_decision"
          ? toolResult(unavailable())
          : toolError("record_unavailable: an injected fault"),
      );
    default: {
      const headers = fault.retryAfter === undefined
        ? undefined
        : { "retry-after": String(fault.retryAfter) };
      return Response.json({ error: "an injected fault" }, { status: fault.status, headers });
    }
  }
}
