/** The tools as this server offers them: arguments as hosts send them, and results that a model cannot misread. */
// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type * as z from "zod";
import type { Client, PageOptions } from "../client/client.ts";
import { afterSchema, findCursorBefore, searchStart } from "../feed/seek.ts";
import { type Tool, TOOLS } from "../record/tools.ts";
import type { QueryResult } from "../record/types.ts";
import { verdictOf } from "../record/verdict.ts";
import { asFailure } from "../support/errors.ts";
import type { Fields } from "../support/json.ts";
import { lenientText } from "../support/lenient.ts";
import { safeJson } from "../support/text.ts";
import { describeSchema, type FieldSchema, fromText, validate, withoutNulls } from "../support/validation.ts";
import { maxPageBytes, PageFitter } from "./page_fitter.ts";

/** n8n and Gemini CLI add these to a call. */
const ADDED_BY_HOSTS = ["toolCallId", "tool", "sessionId", "action", "chatInput", "wait_for_previous"];

/** Hosts give up on a call after about a minute. */
const SEARCH_MS = 20_000;

const LIST_CHANGES = {
  ...TOOLS.list_decision_changes,
  description: "List the decisions that changed, oldest first. For a question about time, such as " +
    `"what changed this week?", pass \`after\` (for example 7d) and omit \`since\`. While \`has_more\` is true, call ` +
    "again with the returned `cursor` as `since`, and the same `after`. An empty first page does not mean that " +
    "nothing changed: with `has_more` there is more to read, and with neither `after` nor a cursor (or with " +
    "`since` as `now`) you get only the latest cursor, for polling. A `status` of `dropped` or `superseded` is a " +
    "reversal. A page may have fewer changes than `limit`.",
  input: TOOLS.list_decision_changes.input.extend({ after: afterSchema }),
};

interface Call {
  signal: AbortSignal;
  hostName?: string;
}

interface ServedTool extends Tool {
  run(given: Fields, call: Call): Promise<CallToolResult>;
}

export function createTools(client: () => Client): Record<string, ServedTool> {
  const pages = new PageFitter();
  return {
    query_decision: serve(
      TOOLS.query_decision,
      async ({ question, ...filters }, { signal }) =>
        withVerdict(await client().queryDecision(question, { ...filters, signal })),
    ),
    list_decision_changes: serve(LIST_CHANGES, async ({ since, after, limit }, { signal, hostName }) => {
      const fetchPage = (request: PageOptions) => client().listDecisionChanges({ ...request, signal });
      if (after !== undefined) {
        const search = { time: after, since: searchStart(since), giveUpAt: Date.now() + SEARCH_MS };
        const { cursor, isReached } = await findCursorBefore(fetchPage, search);
        if (!isReached) return toResult({ changes: [], cursor, has_more: true });
        since = cursor;
      }
      return toResult(
        await pages.read((limit) => fetchPage({ since, limit }), { limit, maxBytes: maxPageBytes(hostName) }),
      );
    }),
    whoami: serve(TOOLS.whoami, async (_, { signal }) => toResult(await client().whoami({ signal }))),
  };
}

/** A failure is a result too, so that the model can read the hint. */
export async function callTool(tool: ServedTool, given: Fields, call: Call): Promise<CallToolResult> {
  try {
    return await tool.run(given, call);
  } catch (error) {
    const { message, hint } = asFailure(error);
    return { content: [{ type: "text", text: `${message}\n${hint}` }], isError: true };
  }
}

function serve<Args>(
  tool: Tool & { input: z.ZodType<Args> },
  run: (args: Args, call: Call) => Promise<CallToolResult>,
): ServedTool {
  const { properties = {} } = describeSchema(tool.input);
  return {
    ...tool,
    run: (given, call) => run(validate<Args>(tool.input, normalize(given, properties)), call),
  };
}

function normalize(given: Fields, properties: Record<string, FieldSchema>): unknown {
  // Some hosts cannot call a tool with no arguments, and invent one.
  if (Object.keys(properties).length === 0) return {};
  const entries = Object.entries(given).filter(([name]) => !ADDED_BY_HOSTS.includes(name)).map(
    ([name, value]) => {
      if (typeof value !== "string" || !Object.hasOwn(properties, name)) return [name, value];
      // Reading a blank cursor as "now" would silently skip changes, unless `after` says where to start.
      const isOmitted = !value.trim() && (name !== "since" || Boolean(lenientText.parse(given.after)));
      return [name, isOmitted ? null : fromText(value, properties[name])];
    },
  );
  return withoutNulls(Object.fromEntries(entries));
}

function toResult(payload: object, ...notes: string[]): CallToolResult {
  const content = [safeJson(payload), ...notes].map((text) => ({ type: "text" as const, text }));
  return { content, structuredContent: { ...payload } };
}

/** A hold goes inside the result, as its first key, because some hosts show the model only `structuredContent`. */
function withVerdict(result: QueryResult): CallToolResult {
  // The key `hold` must mean our verdict and nothing else.
  const { hold, ...fields }: Fields = { ...result };
  if (hold !== undefined) fields.record_hold = hold;
  const verdict = verdictOf(result);
  if (verdict.verdict === "answer") return toResult(fields);
  const { reason, explanation } = verdict;
  const next = reason === "record_unavailable" ? "Ask again in a moment." : "Tell the user why.";
  const message = `HOLD (${reason}). Do not proceed on this result. ${next}\n${explanation}`;
  return toResult({ hold: { reason, message }, ...fields }, message);
}
