import type { Change, ChangePage, Decision } from "../record/types.ts";

/** The test record's feed: a live table with a row per decision, in the contract's order. */
export class ChangeFeed {
  readonly #rows: { ms: number; change: Change }[] = [];
  /** By decision, the cursor just after its row. */
  readonly #cursors = new Map<string, string>();

  /** Moves a decision's row to `ms`, or just late enough to sort after every cursor that was handed out. */
  put(decision_id: string, { decision, ms }: { decision: Decision; ms: number }): void {
    const last = this.#rows.at(-1);
    ms = Math.floor(ms);
    if (last) ms = Math.max(ms, decision_id > last.change.decision_id ? last.ms : last.ms + 1);
    const earlier = this.#cursors.get(decision_id);
    if (earlier) this.#rows.splice(this.#indexAfter(earlier) - 1, 1);
    this.#rows.push({ ms, change: { decision_id, ...decision, changed_at: new Date(ms).toISOString() } });
    this.#cursors.set(decision_id, this.#cursorBefore(this.#rows.length));
  }

  page({ since, limit = 50 }: { since?: string; limit?: number }): ChangePage {
    if (since === undefined) {
      return { changes: [], cursor: this.#cursorBefore(this.#rows.length), has_more: false };
    }
    const start = this.#indexAfter(since);
    const changes = this.#rows.slice(start, start + limit).map((row) => row.change);
    const cursor = changes.length ? this.#cursorBefore(start + changes.length) : since;
    return { changes, cursor, has_more: changes.length === limit };
  }

  #cursorBefore(index: number): string {
    const row = this.#rows[index - 1];
    return row ? `${row.ms}_${row.change.decision_id}` : "0_";
  }

  #indexAfter(cursor: string): number {
    const [, time, id] = cursor.match(/^(\d+)_(.*)$/) ?? [];
    if (time === undefined) throw new Error("invalid cursor");
    let [low, high] = [0, this.#rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const { ms, change } = this.#rows[middle];
      if (ms < Number(time) || (ms === Number(time) && change.decision_id <= id)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
