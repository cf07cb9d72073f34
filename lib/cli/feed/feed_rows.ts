/** The feed for a person at a terminal. */
import { effectiveStatus, isDead } from "../../record/statuses.ts";
import type { Change, ChangePage } from "../../record/types.ts";
import { oneLine } from "../../support/text.ts";
import { describeDecision } from "../render/decision_text.ts";
import type { Layout } from "../render/layout.ts";
import { shellQuote } from "../render/shell_quote.ts";
import { whenOf } from "./list_groups.ts";

/** Each page ends with its cursor, so that the cursor is on the screen whenever the user presses Ctrl-C. */
export function feedRows(layout: Layout): (page: Omit<ChangePage, "has_more">) => string {
  let shown: string | undefined;
  return ({ changes, cursor }) => {
    const next = cursor === shown
      ? ""
      : `${layout.paint(`Continue with --since ${oneLine(shellQuote(cursor))}`, "dim")}\n`;
    shown = cursor;
    return changes.map((change) => row(change, layout)).join("") + next;
  };
}

function row(change: Change, layout: Layout): string {
  const { day, time } = whenOf(change);
  const { answer = change.decision_id, owner, due } = describeDecision(change);
  const status = effectiveStatus(change) ?? "";
  const aside = [owner, due && `due ${due}`].filter(Boolean).join(", ");
  return layout.heading(aside ? `${answer} (${aside})` : answer, {
    lead: `${time ? `${day} ${time}Z` : day}  ${oneLine(status).padEnd(11)}  `,
    leadStyle: isDead(status) ? "red" : "dim",
  });
}
