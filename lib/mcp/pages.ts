/** Keeps a page of changes small enough for the host. Hosts cut a long result in the middle but keep its cursor. */
import { CursorTrail } from "../feed/cursor_trail.ts";
import type { ChangeFilters } from "../feed/filters.ts";
import { readPagePrefix } from "../feed/page_prefix.ts";
import type { FetchPage } from "../feed/page_reader.ts";
import { Selection } from "../feed/selection.ts";
import type { Change, ChangePage } from "../record/types.ts";
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from "../support/limits.ts";
import { safeJson } from "../support/text.ts";

/** The next page's changes may be a little larger than the last page's. */
const HEADROOM = 0.95;
const MAX_PAGE_BYTES = 20_000;
const MAX_PAGE_BYTES_BY_HOST = new Map<unknown, number>([
  ["codex-mcp-client", 10_000],
  ["@cline/core", 3500],
]);

export function maxPageBytes(hostName: string | undefined): number {
  return MAX_PAGE_BYTES_BY_HOST.get(hostName) ?? MAX_PAGE_BYTES;
}

export interface Room {
  limit?: number;
  maxBytes: number;
}

export class PageFitter {
  #bytesPerChange = 1;

  /** One page of the feed. The size of the last one sets the limit, so that most pages take one request. */
  async read(
    fetchPage: FetchPage,
    { since, limit, maxBytes }: Room & { since?: string },
  ): Promise<ChangePage> {
    const fitting = Math.max(1, Math.floor(HEADROOM * maxBytes / this.#bytesPerChange));
    const request = { since, limit: fitting < (limit ?? DEFAULT_PAGE_SIZE) ? fitting : limit };
    const { page } = await readPagePrefix(fetchPage, request, (page) => {
      if (page.changes.length > 0) this.#bytesPerChange = bytesOf(page) / page.changes.length;
      return lengthThatFits(page, { maxBytes });
    });
    return page;
  }
}

/**
 * Reads on from `since` until the page of matches is full, or the feed ends. A match is left out once a later change
 * of its decision has been read, even in the part of a page that is cut off.
 */
export async function readMatches(
  fetchPage: FetchPage,
  { since, filters, onProgress, limit = DEFAULT_PAGE_SIZE, maxBytes }: Room & {
    since: string;
    filters: Partial<ChangeFilters>;
    /** Called between pages, with the result so far and how full it is, from 0 to 1. */
    onProgress(progress: ChangePage, fullness: number): void;
  },
): Promise<ChangePage> {
  const trail = new CursorTrail();
  const selection = new Selection(filters);
  const isMatch = (change: Change) => selection.has(change);
  let result: ChangePage = { changes: [], cursor: since, has_more: true };
  function lengthToKeep(page: ChangePage): number {
    for (const change of page.changes) selection.add(change);
    result.changes = result.changes.filter(isMatch);
    return lengthThatFits(page, { kept: result.changes, isMatch, limit, maxBytes });
  }
  while (true) {
    trail.moveTo(result.cursor);
    const request = { since: result.cursor, limit: MAX_PAGE_SIZE };
    const { page, isCut } = await readPagePrefix(fetchPage, request, lengthToKeep);
    if (page.changes.length === 0 && (isCut || !page.has_more)) return { ...result, has_more: page.has_more };
    trail.rejectRepeat(page);
    result = { ...page, changes: [...result.changes, ...page.changes.filter(isMatch)] };
    const isFull = isCut || result.changes.length >= limit;
    if (isFull || !result.has_more) return result;
    onProgress(result, Math.max(result.changes.length / limit, bytesOf(result.changes) / maxBytes));
  }
}

/** How many of a page's changes can be passed before the matches overflow. A single match always fits. */
export function lengthThatFits(
  page: ChangePage,
  { kept = [], isMatch = () => true, limit = Infinity, maxBytes }: Room & {
    kept?: Change[];
    isMatch?(change: Change): boolean;
  },
): number {
  let matches = kept.length;
  let bytes = bytesOf({ ...page, changes: kept });
  for (const [index, change] of page.changes.entries()) {
    if (isMatch(change)) {
      matches++;
      bytes += bytesOf(change) + ",".length;
    }
    if (matches > limit || (matches > 1 && bytes > maxBytes)) return index;
  }
  return page.changes.length;
}

function bytesOf(value: object): number {
  return new TextEncoder().encode(safeJson(value)).length;
}
