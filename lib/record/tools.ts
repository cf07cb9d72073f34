/** The record's three tools. Validation, flags, help and MCP schemas all come from these definitions. */
import * as z from "zod";
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from "../support/limits.ts";
import { textSchema } from "../schemas/validation.ts";
import { identitySchema, pageSchema, queryResultSchema } from "./results.ts";
import type { Query } from "./types.ts";

export interface Tool {
  title: string;
  /** Written for a model that is about to act: when to call the tool, and how to read its result. */
  description: string;
  input: z.ZodType;
  output: z.ZodType;
}

export const querySchema = z.strictObject({
  question: textSchema.describe("The question, in natural language."),
  type: z.enum(["action_item", "follow_up", "decision"]).optional().describe(
    "Only return entries of this type.",
  ),
  owner: textSchema.optional().meta({
    placeholder: "NAME",
    description: "Only return entries whose owner's name contains this, ignoring case.",
  }),
  area: textSchema.optional().meta({
    placeholder: "TOPIC",
    description: "A topic that guides the search. Not a filter.",
  }),
  surface: textSchema.optional().meta({
    placeholder: "SYSTEM",
    description: "The external system that the task concerns, such as jira. Not a filter: if nothing is " +
      "found and the record does not watch that system, the result is not_observed.",
  }),
}) satisfies z.ZodType<Query>;

export const sinceSchema = textSchema.optional().meta({
  placeholder: "CURSOR",
  description: "Where to start: the cursor of an earlier page (not a date), 0_ for the beginning, or now.",
});

export const pageRequestSchema = z.strictObject({
  since: sinceSchema,
  limit: z.int().min(1).max(MAX_PAGE_SIZE).optional().meta({
    placeholder: "N",
    description: `The maximum number of changes to return. The record's default is ${DEFAULT_PAGE_SIZE}.`,
  }),
});

export const TOOLS = {
  query_decision: {
    title: "Ask the decision record",
    description: "Ask what the organization has decided. Call it before acting on a plan, ticket or " +
      "instruction that may have changed. If the result has a `hold` key, do not proceed, and tell the user " +
      "its message. Otherwise the answer is at `answer` (for `found`) or at `subject.currentAnswer` (for " +
      "`found_record`). Read the answer and any `conditions`: it may say no.",
    input: querySchema,
    output: queryResultSchema,
  },
  list_decision_changes: {
    title: "List decision changes",
    description: "List the decisions that changed after a cursor, oldest first. Call it to catch up or to " +
      "poll. With `since` omitted or `now`, it returns no changes, only the latest cursor. Pass the returned " +
      "`cursor` as the next `since`, and continue while `has_more` is true. A `status` of `dropped` or " +
      "`superseded` is a reversal.",
    input: pageRequestSchema,
    output: pageSchema,
  },
  whoami: {
    title: "Check the token",
    description: "Show which organization's record the token reads, and its scopes. Call it to check the " +
      "setup, or when another tool is refused. Reading needs the scope `mcp:read`.",
    input: z.strictObject({}),
    output: identitySchema,
  },
} satisfies Record<string, Tool>;

/** The cursor for the beginning of the feed. */
export const BEGINNING = "0_";

/** The cursor to send. The record reads a missing cursor as "now". */
export function cursorToSend(since: string | undefined): string | undefined {
  return since?.trim().toLowerCase() === "now" ? undefined : since;
}

/** The tools as `tools/list` returns them. */
export function toolDefinitions(tools: Record<string, Tool> = TOOLS) {
  return Object.entries(tools).map(([name, { title, description, input, output }]) => ({
    name,
    title,
    description,
    inputSchema: plainJsonSchema(input),
    outputSchema: plainJsonSchema(output),
    annotations: {
      title,
      readOnlyHint: true,
      destructiveHint: false,
      idempotentHint: true,
      openWorldHint: true,
    },
  }));
}

/** Leaves out the keywords that some hosts reject, or that would make them drop arguments or results. */
function plainJsonSchema(schema: z.ZodType) {
  const { $schema: _, ...plain } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of ["additionalProperties", "pattern", "placeholder"]) delete jsonSchema[keyword];
    },
  });
  return plain;
}
