/** Cuts a page short, and gets the record's own cursor for the place of the cut. */
import type { Change, ChangePage } from "../record/types.ts";
import { type DecisionscopeError, invalidReply } from "../support/errors.ts";
import { type FetchPage, readPage } from "./page_reader.ts";

/**
 * Reads a page, and cuts it to the length that `lengthToKeep` gives. Only the record can give a cursor inside a
 * page, so the start is requested again. Rows may have moved by then, so that page is measured too.
 */
export async function readPagePrefix(
  fetchPage: FetchPage,
  { since, limit }: Parameters<FetchPage>[0],
  lengthToKeep: (page: ChangePage) => number,
): Promise<{ page: ChangePage; isCut: boolean }> {
  let page = await readPage(fetchPage, { since, limit });
  let isCut = false;
  while (true) {
    const length = lengthToKeep(page);
    if (length === page.changes.length) return { page, isCut };
    isCut = true;
    if (length === 0) return { page: { changes: [], cursor: since ?? page.cursor, has_more: true }, isCut };
    page = await readPage(fetchPage, { since, limit: length });
    if (page.changes.length > length) throw limitIgnored(page, length);
  }
}

/** Reads a page as if the feed ended before the first change that `isTooNew`. `leftOut` are those seen from there on. */
export async function readPageUntil(
  fetchPage: FetchPage,
  request: Parameters<FetchPage>[0],
  isTooNew: (change: Change) => boolean,
): Promise<{ page: ChangePage; leftOut: Change[] }> {
  let cut: { length: number; leftOut: Change[] } | undefined;
  const { page } = await readPagePrefix(fetchPage, request, ({ changes }) => {
    const length = changes.findIndex(isTooNew);
    if (length < 0) return changes.length;
    cut = { length, leftOut: changes.slice(length) };
    return length;
  });
  // A record may send fewer changes than it was asked for, and the rest is then still to be read.
  if (!cut || page.changes.length < cut.length) return { page, leftOut: [] };
  return { page: { ...page, has_more: false }, leftOut: cut.leftOut };
}

export function limitIgnored({ changes }: ChangePage, limit: number): DecisionscopeError {
  return invalidReply(`The record sent ${changes.length} changes for a limit of ${limit}`);
}
