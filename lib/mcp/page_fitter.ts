/** Keeps a page of changes small enough for the host. Hosts cut a long result in the middle but keep its cursor. */
import type { ChangePage } from "../record/types.ts";
import { DecisionscopeError, invalidReply } from "../support/errors.ts";
import { DEFAULT_PAGE_SIZE } from "../support/limits.ts";
import { safeJson } from "../support/text.ts";

/** The next page's changes may be a little larger than the last page's. */
const HEADROOM = 0.95;

export function maxPageBytes(hostName: string | undefined): number {
  return hostName === "codex-mcp-client" ? 10_000 : 30_000;
}

export class PageFitter {
  #bytesPerChange?: number;

  /** Reads a page, and again with a smaller limit until it fits. A single larger change is returned whole. */
  async read(
    readPage: (limit?: number) => Promise<ChangePage>,
    { limit, maxBytes }: { limit?: number; maxBytes: number },
  ): Promise<ChangePage> {
    const fitting = () => Math.max(1, Math.floor(HEADROOM * maxBytes / (this.#bytesPerChange ?? 1)));
    if (fitting() < (limit ?? DEFAULT_PAGE_SIZE)) limit = fitting();
    for (;;) {
      const page = await readPage(limit).catch((error) => {
        if (!(error instanceof DecisionscopeError) || error.code !== "too_large" || limit === 1) throw error;
      });
      if (!page) {
        limit = 1;
        continue;
      }
      const { length } = page.changes;
      const bytes = new TextEncoder().encode(safeJson(page)).length;
      if (length > 0) this.#bytesPerChange = bytes / length;
      if (bytes <= maxBytes || length <= 1) return page;
      if (length > (limit ?? length)) {
        throw invalidReply(`The record sent ${length} changes for a limit of ${limit}`);
      }
      limit = fitting();
    }
  }
}
