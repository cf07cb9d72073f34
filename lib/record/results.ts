/** Checks the fields that the program relies on, and no others. */
// Of zod's entry points this one loads fastest: the others bring in every locale.
import { z } from "zod/v3";
import { invalidReply } from "../support/errors.ts";
import { fieldsOf } from "../support/json.ts";
import { MAX_TEXT_CHARACTERS } from "../support/limits.ts";
import { quote } from "../support/text.ts";
import type { ToolName } from "./tools.ts";

const anyResult = z.object({ result: z.string() });
const queryResults = new Map<unknown, z.ZodTypeAny>([
  ["found", z.object({ answer: z.string().nullable() })],
  ["found_record", z.object({ subject: z.object({ currentAnswer: z.string().nullish() }) })],
]);
const page = z.object({
  changes: z.array(z.object({ decision_id: z.string(), changed_at: z.string() })),
  cursor: z.string().regex(/\S/).max(MAX_TEXT_CHARACTERS),
  has_more: z.boolean(),
});
const identity = z.object({ org_id: z.string().regex(/\S/), scopes: z.array(z.string()) });

const SHAPES: Record<ToolName, (payload: unknown) => z.ZodTypeAny> = {
  query_decision: (payload) => queryResults.get(fieldsOf(payload).result) ?? anyResult,
  list_decision_changes: () => page,
  whoami: () => identity,
};

/** Throws an error that names the field at fault. zod's copy is dropped: callers get the payload as it came. */
export function checkResult(tool: ToolName, payload: unknown): void {
  const issue = SHAPES[tool](payload).safeParse(payload).error?.issues[0];
  if (!issue) return;
  const got = issue.path.reduce((value, key) => (value as Record<string, unknown>)?.[key], payload);
  const field = issue.path.length ? `its field ${issue.path.join(".")}` : "it";
  const wanted = issue.code === "invalid_type"
    ? `of type ${issue.expected}`
    : "neither blank nor too long to send back";
  throw invalidReply(
    `The result of ${tool} breaks the contract: ${field} must be ${wanted}, got ${quote(got)}`,
  );
}
