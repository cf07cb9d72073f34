/** One `tools/call`: arguments as hosts send them, and a result that a model cannot misread. */
// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { callTool } from "../client/client.ts";
import type { Endpoint } from "../client/endpoint.ts";
import { asFailure, invalidArgument } from "../support/errors.ts";
import { type Fields, isFields } from "../support/json.ts";
import { checkArguments, fromText, type Parameters } from "../record/parameters.ts";
import { quote, safeJson } from "../support/text.ts";
import { type ToolName, TOOLS } from "../record/tools.ts";
import { verdictOf } from "../record/verdict.ts";

/** n8n adds these to every call. */
const ADDED_BY_HOSTS = ["toolCallId", "tool", "sessionId", "action", "chatInput"];

export async function answerToolCall(
  tool: ToolName,
  { given, endpoint, signal }: { given: unknown; endpoint: () => Endpoint; signal: AbortSignal },
): Promise<CallToolResult> {
  try {
    const args = argumentsFromHost(TOOLS[tool].parameters, given ?? {});
    const payload = await callTool(endpoint(), { tool, args, signal });
    const texts = [safeJson(payload), ...(tool === "query_decision" ? holdNotice(payload) : [])];
    return { content: texts.map((text) => ({ type: "text", text })), structuredContent: payload };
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

function holdNotice(result: Fields): string[] {
  const verdict = verdictOf(result);
  if (verdict.verdict === "answer") return [];
  const next = verdict.reason === "record_unavailable" ? "Ask again in a moment." : "Tell the user why.";
  return [`HOLD (${verdict.reason}). Do not proceed on this result. ${next}\n${verdict.explanation}`];
}
