import * as z from "zod";
import { STATUSES } from "../record/statuses.ts";
import type { Change, ChangeStatus } from "../record/types.ts";
import { invalidReply } from "../support/errors.ts";
import { quote } from "../support/text.ts";

export const statusFilterSchema = z.array(z.enum(STATUSES)).min(1, "is empty").optional().meta({
  placeholder: "LIST",
  description: "Only include these statuses, such as dropped,superseded.",
});

/** A change with no status is an error, since leaving it out could hide a reversal. */
export function hasStatus({ decision_id, status }: Change, statuses: readonly ChangeStatus[]): boolean {
  if (typeof status === "string") return statuses.includes(status);
  throw invalidReply(`The change of ${quote(decision_id)} has no text in its field status to filter by`);
}
