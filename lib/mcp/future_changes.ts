/**
 * Adds the changes from the future to the last page of the present. Its cursor has to stay before them, so another
 * call would get the same ones again. The result therefore has no `has_more` for those that do not fit, but a notice.
 */
import type { ChangeFilters } from "../feed/filters.ts";
import type { FetchPage } from "../feed/page_reader.ts";
import type { ChangePage } from "../record/types.ts";
import { DEFAULT_PAGE_SIZE } from "../support/limits.ts";
import { keepingProgress } from "./keep_progress.ts";
import { lengthThatFits, readMatches, type Room } from "./pages.ts";

export type ResultPage = ChangePage & { incomplete?: string };

const NOTICE = {
  incomplete: "More changes are dated after the record's clock, and were left out. " +
    "Narrow the call with filters or a later after, or ask again later.",
};

export async function withFutureChanges(
  present: ChangePage,
  fetchPage: FetchPage,
  { limit = DEFAULT_PAGE_SIZE, maxBytes, filters }: Room & { filters: Partial<ChangeFilters> },
): Promise<ResultPage> {
  const kept = present.changes;
  // One more than there is room for shows whether any are left out.
  const query = { since: present.cursor, limit: limit - kept.length + 1, maxBytes, filters };
  const { changes, has_more } = await keepingProgress((save) =>
    readMatches(fetchPage, { ...query, onProgress: save })
  );
  const fitting = (page: ResultPage) =>
    changes.slice(0, lengthThatFits({ ...page, changes }, { kept, limit, maxBytes }));
  if (!has_more && fitting(present).length === changes.length) {
    return { ...present, changes: [...kept, ...changes] };
  }

  // The notice is the first key, and no key of the record's replaces it.
  const cutShort = { ...NOTICE, ...present, ...NOTICE };
  const added = fitting(cutShort);
  const isFullBeforeFuture = kept.length > 0 && added.length === 0;
  return isFullBeforeFuture ? { ...present, has_more: true } : { ...cutShort, changes: [...kept, ...added] };
}
