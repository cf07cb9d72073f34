/** The query behind `list`. It keeps only the matches, however long the feed is. */
import * as z from "zod";
import { detailsOf } from "../record/details.ts";
import type { Change } from "../record/types.ts";
import { textSchema } from "../support/validation.ts";
import { hasStatus, statusFilterSchema } from "./status_filter.ts";
import { afterSchema, isAtOrAfter } from "./seek.ts";

export const filtersSchema = z.object({
  after: afterSchema,
  status: statusFilterSchema,
  owner: textSchema.optional().meta({
    placeholder: "NAME",
    description: "Only include owners whose name contains this, ignoring case.",
  }),
  search: textSchema.optional().meta({
    placeholder: "WORDS",
    description:
      "Only include decisions with all these words in their answer, conditions or rationale, ignoring case.",
  }),
  history: z.boolean().default(false).describe(
    "Show every matching change, not only how each decision stands now.",
  ),
});

export type Filters = z.output<typeof filtersSchema>;

export class Selection {
  /** In the feed's order. */
  readonly #matches = new Map<unknown, Change>();
  readonly #owner: string;
  readonly #words: string[];

  constructor(readonly filters: Filters) {
    this.#owner = foldCase(filters.owner?.trim());
    this.#words = foldCase(filters.search).match(/\S+/g) ?? [];
  }

  add(change: Change): void {
    const key = this.filters.history ? change : change.decision_id;
    // A later change replaces an earlier one, even if only the earlier one matched.
    this.#matches.delete(key);
    if (this.#isMatch(change)) this.#matches.set(key, change);
  }

  newestFirst(): Change[] {
    return [...this.#matches.values()].reverse();
  }

  #isMatch(change: Change): boolean {
    const { after, status } = this.filters;
    if (after !== undefined && !isAtOrAfter(after, change)) return false;
    if (status && !hasStatus(change, status)) return false;
    if (!this.#owner && this.#words.length === 0) return true;
    const { owner, answer, conditions, rationale } = detailsOf(change);
    const text = foldCase([answer, conditions, rationale].join("\n"));
    return foldCase(owner.name).includes(this.#owner) && this.#words.every((word) => text.includes(word));
  }
}

/** Upper case, because it also makes ß equal to ss, and both forms of sigma equal. */
function foldCase(text = ""): string {
  return text.normalize("NFKC").toUpperCase();
}
