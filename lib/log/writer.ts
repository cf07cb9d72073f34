import { changeLines, type Checkpoint, checkpointLine } from "./format.ts";
import type { Addition } from "./position.ts";
import type { LogEnd } from "./end.ts";

export interface PageText {
  changes: string;
  checkpoint: string;
}

/** Turns each addition into the lines to append. A new log's first checkpoint is written with its first page. */
export function logFormatter(
  { since, ...header }: Pick<Checkpoint, "org_id" | "status"> & { since?: string },
  resumed?: LogEnd,
): (addition: Addition) => PageText {
  const lineOf = (checkpoint: Addition["checkpoint"]) =>
    checkpoint ? checkpointLine({ ...header, ...checkpoint }) : "";
  const first = since === undefined ? undefined : { cursor: since, more: true };
  let opening = resumed ? (resumed.endsInNewline ? "" : "\n") : lineOf(first);
  return ({ changes, checkpoint }) => {
    const text = { changes: opening + changeLines(changes), checkpoint: lineOf(checkpoint) };
    opening = "";
    return text;
  };
}
