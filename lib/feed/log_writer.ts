import { changeLines, type Checkpoint, checkpointLine, sortedFilter } from "./log_format.ts";
import type { Addition } from "./log_position.ts";

/** Turns each page's addition into the text of one write. The log's opening goes out with the first. */
export function logLines(
  { org_id, status, since }: Omit<Checkpoint, "cursor"> & { since?: string },
  resumed?: { isEnded: boolean },
): (addition: Addition) => string {
  const checkpoint = (cursor?: string) =>
    cursor === undefined ? "" : checkpointLine({ cursor, org_id, status: sortedFilter(status) });
  let opening = resumed ? (resumed.isEnded ? "" : "\n") : checkpoint(since);
  return ({ changes, cursor }) => {
    const text = opening + changeLines(changes) + checkpoint(cursor);
    opening = "";
    return text;
  };
}
