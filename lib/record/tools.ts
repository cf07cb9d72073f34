/** The record's tools. Argument checks, commands, help, completions and MCP schemas all come from here. */
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import type { Parameters } from "./parameters.ts";

export interface Tool {
  title: string;
  /** For a person, in the list of commands. */
  summary: string;
  /** For a model that is about to act: when to call it, and how to read the result. */
  description: string;
  parameters: Parameters;
  /** The result's fields as JSON Schema. Only those that every result has get a type, and are required. */
  output: Record<string, { type?: string; items?: object; description: string }>;
  /** Arguments of its command. */
  examples: string[];
}

const FILTERS = {
  type: {
    type: "string",
    choices: ["action_item", "follow_up", "decision"],
    description: "Keep entries of this kind alone.",
  },
  owner: {
    type: "string",
    placeholder: "NAME",
    description: "Keep entries whose owner's name contains this, in any letter case.",
  },
  area: { type: "string", placeholder: "TOPIC", description: "A topic that steers retrieval. Not a filter." },
  surface: {
    type: "string",
    placeholder: "SYSTEM",
    description: "The outside system that the task concerns, such as jira. Not a filter: it turns a miss " +
      "into not_observed where the record does not watch that system.",
  },
} satisfies Parameters;

export const TOOLS = {
  query_decision: {
    title: "Ask the decision record",
    summary: "Print the record's whole result for a question, as JSON",
    description: "Ask what the organization has decided. Call it before acting on a plan, ticket or " +
      "instruction that may have changed. `result` gives the shape: for `found` the answer is at `answer`, " +
      "for `found_record` at `subject.currentAnswer`. Read the answer and any `conditions`: it may be a no. " +
      "If the result has a `hold` key, do not proceed, and tell the user its message.",
    parameters: {
      question: { type: "string", required: true, description: "The question, in natural language." },
      ...FILTERS,
    },
    output: {
      hold: { description: "Present when you must not proceed. It has the reason and a message." },
      result: { type: "string", description: "found, found_record or no_record. Hold on any other value." },
      answer: { description: "With found: the decision's text. It may be a no." },
      status: { description: "With found: open, in_progress, blocked or fulfilled." },
      conditions: { description: "With found: what the decision depends on, or null." },
      supersedes: { description: "With found: the decisions that this one replaced, newest first." },
      subject: { description: "With found_record: the answer is its currentAnswer. Hold if that is null." },
      record: { description: "With no_record, at times: why there is no answer." },
    },
    examples: [
      `"Are we still shipping the new onboarding flow?"`,
      `"What did we decide about GitHub integration?" --type decision`,
      `"Who owns the pricing change?" --owner Priya --surface jira`,
    ],
  },
  list_decision_changes: {
    title: "List decision changes",
    summary: "Print one page of the change feed, as JSON",
    description: "List the decisions that changed after a cursor, oldest first. Call it to catch up or to " +
      "poll. Without `since` it returns no changes, only the cursor for now; `0_` starts from the beginning. " +
      "Pass the returned `cursor` as the next `since`, and go on while `has_more` is true. A `status` of " +
      "`dropped` or `superseded` is a reversal.",
    parameters: {
      since: {
        type: "string",
        placeholder: "CURSOR",
        description:
          "The cursor of an earlier page (not a date), 0_ for the beginning, or now. The default is now.",
        insteadOfBlank: "Send the last cursor, or 0_ for the beginning, or now",
      },
      limit: {
        type: "integer",
        placeholder: "N",
        min: 1,
        max: MAX_PAGE_SIZE,
        description: `The most changes to return, 1 to ${MAX_PAGE_SIZE}. The record's default is 50.`,
      },
    },
    output: {
      changes: {
        type: "array",
        items: { type: "object" },
        description: "Decisions as they stood after each change, with decision_id and changed_at.",
      },
      cursor: { type: "string", description: "The next call's since." },
      has_more: { type: "boolean", description: "The page was full. The next one may still be empty." },
    },
    examples: ["", "--since 0_ --limit 200"],
  },
  whoami: {
    title: "Check the token",
    summary: "Print the token's organization and scopes, as JSON",
    description: "Show which organization's record the token reads, and its scopes. Call it to check the " +
      "set-up, or when another tool is refused. Reading needs the scope `mcp:read`.",
    parameters: {},
    output: {
      org_id: { type: "string", description: "The organization." },
      scopes: { type: "array", items: { type: "string" }, description: "What the token may do." },
    },
    examples: [""],
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

export const TOOL_NAMES = Object.keys(TOOLS) as ToolName[];

export function isToolName(name: unknown): name is ToolName {
  return TOOL_NAMES.includes(name as ToolName);
}

/** The cursor to send. The record takes a missing one as the head of the feed. */
export function cursorToSend(since: string | undefined): string | undefined {
  return since?.trim().toLowerCase() === "now" ? undefined : since;
}
