import { changeLines, type Checkpoint, checkpointLine } from "./format.ts";
import type { Addition } from "./position.ts";
import type { LogEnd } from "./end.ts";

export interface PageText {
  changes: string;
  checkpoint: string;
}

/** Turns each addition into the lines to append. A new log's first checkpoint is written with its first page. */
export function logFormatter(
  { since, ...header }: Omit<Checkpoint, "cursor"> & { since?: string },
  resumed?: LogEnd,
): (addition: Addition) => PageText {
  const checkpoint = (cursor?: string) => cursor === undefined ? "" : checkpointLine({ cursor, ...header });
  let opening = resumed ? (resumed.endsInNewline ? "" : "\n") : checkpoint(since);
  return ({ changes, cursor }) => {
    const text = { changes: opening + changeLines(changes), checkpoint: checkpoint(cursor) };
    opening = "";
    return text;
  };
}
