/** One `tools/call`: arguments as hosts send them, and a result that a model cannot misread. */
// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { maxPageBytes, type PageFitter } from "./page_fitter.ts";
import { callTool, clientOf } from "../client/client.ts";
import type { Endpoint } from "../client/endpoint.ts";
import { asFailure, invalidArgument } from "../support/errors.ts";
import { type Fields, isFields } from "../support/json.ts";
import { checkArguments, fromText, type Parameters } from "../record/parameters.ts";
import { quote, safeJson } from "../support/text.ts";
import { type ToolName, TOOLS } from "../record/tools.ts";
import { verdictOf } from "../record/verdict.ts";

/** n8n and Gemini CLI add these to a call. */
const ADDED_BY_HOSTS = ["toolCallId", "tool", "sessionId", "action", "chatInput", "wait_for_previous"];

interface ToolCall {
  given: unknown;
  endpoint: () => Endpoint;
  signal: AbortSignal;
  pages: PageFitter;
  hostName?: string;
}

export async function answerToolCall(
  tool: ToolName,
  { given, endpoint, signal, pages, hostName }: ToolCall,
): Promise<CallToolResult> {
  try {
    const args = argumentsFromHost(TOOLS[tool].parameters, given ?? {});
    if (tool === "list_decision_changes") {
      const readPage = (limit?: number) =>
        clientOf(endpoint()).listDecisionChanges({ ...args, limit, signal });
      return resultOf({
        ...await pages.read(readPage, { limit: args.limit as number, maxBytes: maxPageBytes(hostName) }),
      });
    }
    const payload = await callTool(endpoint(), { tool, args, signal });
    return tool === "query_decision" ? queryResultOf(payload) : resultOf(payload);
  } catch (error) {
    const { message, hint } = asFailure(error);
    return { content: [{ type: "text", text: `${message}\n${hint}` }], isError: true };
  }
}

function argumentsFromHost(parameters: Parameters, given: unknown): Fields {
  // Some hosts cannot call a tool with no arguments, and invent one.
  if (Object.keys(parameters).length === 0) return {};
  if (!isFields(given)) {
    const hint = `Send an object with ${Object.keys(parameters).join(", ")}`;
    throw invalidArgument(`The arguments must be an object, got ${quote(given)}`, hint);
  }
  const meant = Object.entries(given).filter(([name]) => !ADDED_BY_HOSTS.includes(name)).map(
    ([name, value]) => {
      if (typeof value !== "string" || !Object.hasOwn(parameters, name)) return [name, value];
      const parameter = parameters[name];
      const isOmitted = !value.trim() && !parameter.required && !parameter.insteadOfBlank;
      return [name, isOmitted ? null : fromText(value, parameter)];
    },
  );
  return checkArguments(parameters, Object.fromEntries(meant));
}

function resultOf(payload: Fields, ...notes: string[]): CallToolResult {
  return {
    content: [safeJson(payload), ...notes].map((text) => ({ type: "text", text })),
    structuredContent: payload,
  };
}

/** A hold goes inside the result, as its first key, because some hosts show the model only `structuredContent`. */
function queryResultOf(result: Fields): CallToolResult {
  const { hold: record_hold, ...others } = result;
  // The key `hold` must mean our verdict and nothing else.
  const fields = "hold" in result ? { ...others, record_hold } : result;
  const verdict = verdictOf(result);
  if (verdict.verdict === "answer") return resultOf(fields);
  const { reason, explanation } = verdict;
  const next = reason === "record_unavailable" ? "Ask again in a moment." : "Tell the user why.";
  const message = `HOLD (${reason}). Do not proceed on this result. ${next}\n${explanation}`;
  return resultOf({ hold: { reason, message }, ...fields }, message);
}
