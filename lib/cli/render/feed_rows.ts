/** The feed for a person at a terminal. */
import type { Addition } from "../../feed/log_position.ts";
import { fieldsOf, textOf } from "../../support/json.ts";
import { REVERSED_STATUSES } from "../../record/statuses.ts";
import { escapeControls, oneLine } from "../../support/text.ts";
import type { Change } from "../../record/types.ts";
import { ownerOf } from "./facts.ts";
import type { Output } from "../io.ts";
import { Layout } from "./layout.ts";
import { shellQuote } from "./shell_quote.ts";

/** Each page ends with its cursor, so that it is on the screen wherever Ctrl-C falls. */
export function feedRows(terminal: Output, since: string | undefined): (addition: Addition) => string {
  let unshown = since;
  return ({ changes, cursor = unshown }) => {
    unshown = undefined;
    const layout = new Layout(terminal);
    const rows = changes.map((change) => row(change, layout)).join("");
    return cursor === undefined
      ? rows
      : `${rows}${layout.paint(`Go on with --since ${shellQuote(escapeControls(cursor))}`, "dim")}\n`;
  };
}

function row(change: Change, layout: Layout): string {
  const time = oneLine(change.changed_at).replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d).*Z$/, "$1 $2Z");
  const status = oneLine(textOf(change.status) ?? "");
  const owner = ownerOf(fieldsOf(change));
  return layout.heading(`${textOf(change.answer) ?? change.decision_id}${owner ? ` (${owner})` : ""}`, {
    lead: `${time}  ${status.padEnd(11)}  `,
    leadStyle: REVERSED_STATUSES.includes(change.status) ? "red" : "dim",
  });
}
