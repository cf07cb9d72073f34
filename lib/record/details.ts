/** The unchecked fields of a result or a change, with types that can be trusted. */
import * as z from "zod";
import { anyValue, lenientObject, lenientText as text } from "../schemas/lenient.ts";

const subject = lenientObject({ subjectId: text, label: text, state: text, currentAnswer: text });

const detailsSchema = lenientObject({
  result: anyValue,
  answer: text,
  status: text,
  conditions: anyValue,
  lifecycle_state: text,
  rationale: text,
  director: text,
  decided_at: text,
  due_at: text,
  owner: lenientObject({ state: text, name: text }),
  source: lenientObject({ state: text, system: text, ref: text, url: text }),
  supersedes: anyValue,
  spine: lenientObject({ decision_id: text, lifecycle_state: text }),
  confidence: z.number().optional().catch(undefined),
  subject,
  observation: lenientObject({ claim: text }),
  record: lenientObject({
    status: text,
    reason: text,
    disposition: text,
    subject,
    unobserved_surfaces: anyValue.transform((names) => z.array(text).parse([names].flat()).filter(Boolean)),
  }),
});

export type Details = z.output<typeof detailsSchema>;

/** It accepts any value, and never throws. */
export function detailsOf(payload: unknown): Details {
  return detailsSchema.parse(payload);
}
