/** The feed for a person at a terminal. */
import type { Addition } from "../../log/position.ts";
import { isReversal } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { oneLine } from "../../support/text.ts";
import { describeDecision } from "./decision_text.ts";
import type { Layout } from "./layout.ts";
import { shellQuote } from "./shell_quote.ts";

/** Each page ends with its cursor, so that the cursor is on the screen whenever the user presses Ctrl-C. */
export function feedRows(layout: Layout): (addition: Addition, since?: string) => string {
  let isFirstPage = true;
  return (addition, since) => {
    const { changes, cursor = isFirstPage ? since : undefined } = addition;
    isFirstPage = false;
    const next = cursor
      ? `${layout.paint(`Continue with --since ${oneLine(shellQuote(cursor))}`, "dim")}\n`
      : "";
    return changes.map((change) => row(change, layout)).join("") + next;
  };
}

function row(change: Change, layout: Layout): string {
  const time = oneLine(change.changed_at).replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d).*Z$/, "$1 $2Z");
  const { answer = change.decision_id, owner, details: { status = "" } } = describeDecision(change);
  return layout.heading(`${answer}${owner ? ` (${owner})` : ""}`, {
    lead: `${time}  ${oneLine(status).padEnd(11)}  `,
    leadStyle: isReversal(status) ? "red" : "dim",
  });
}
