import { stringify } from "csv-stringify/sync";
import { canonicalStatus } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { escapeText } from "../../support/text.ts";
import { describeDecision } from "../render/decision_text.ts";

type Decision = ReturnType<typeof describeDecision>;

/** The columns, in order. */
const CELLS: Record<string, (decision: Decision, change: Change) => string | undefined> = {
  decision_id: (_, change) => change.decision_id,
  changed_at: (_, change) => change.changed_at,
  status: (_, change) => canonicalStatus(change),
  answer: ({ answer }) => answer,
  conditions: ({ conditions }) => conditions,
  owner: ({ details }) => details.owner.name,
  source: ({ details: { source } }) => source.url ?? [source.system, source.ref].filter(Boolean).join(" "),
  decided_at: ({ details }) => details.decided_at,
  due_at: ({ details }) => details.due_at,
};

/** A spreadsheet that splits at semicolons or tabs ignores our quotes, so a new cell can start inside one. */
const INNER_FORMULA = /([;\t\n][ "]*)([=+\-@＝＋－＠])/g;

/** The first part has the header, and the BOM that tells a spreadsheet that this is UTF-8. */
export function csvRows(changes: Change[], isFirst: boolean): string {
  const options = {
    columns: Object.keys(CELLS),
    header: isFirst,
    escape_formulas: true,
    quoted_match: /[;\t]/,
  };
  return (isFirst ? "\ufeff" : "") + stringify(changes.map(cellsOf), options);
}

function cellsOf(change: Change): string[] {
  const decision = describeDecision(change);
  return Object.values(CELLS).map((cell) => cell(decision, change))
    .map((text = "") => escapeText(text.replaceAll("\r\n", "\n")).replace(INNER_FORMULA, "$1'$2"));
}
