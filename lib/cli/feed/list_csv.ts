import { stringify } from "csv-stringify/sync";
import { canonicalStatus } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { escapeText } from "../../support/text.ts";
import { describeDecision } from "../render/decision_text.ts";

const COLUMNS = [
  "decision_id",
  "changed_at",
  "status",
  "answer",
  "conditions",
  "owner",
  "source",
  "decided_at",
  "due_at",
];

/** A spreadsheet that splits at semicolons or tabs ignores our quotes, so a new cell can start inside one. */
const INNER_FORMULA = /([;\t\n][ "]*)([=+\-@＝＋－＠])/g;

/** The first part has the header, and the BOM that tells a spreadsheet that this is UTF-8. */
export function csvRows(changes: Change[], isFirst: boolean): string {
  const options = {
    columns: COLUMNS,
    header: isFirst,
    escape_formulas: true,
    quoted_match: /[;\t]/,
  };
  return (isFirst ? "\ufeff" : "") + stringify(changes.map(cellsOf), options);
}

function cellsOf(change: Change): string[] {
  const { answer, conditions, details: { owner, source, decided_at, due_at } } = describeDecision(
    change,
  );
  const link = source.url ?? [source.system, source.ref].filter(Boolean).join(" ");
  return [
    change.decision_id,
    change.changed_at,
    canonicalStatus(change),
    answer,
    conditions,
    owner.name,
    link,
    decided_at,
    due_at,
  ]
    .map((text = "") => escapeText(text.replaceAll("\r\n", "\n")).replace(INNER_FORMULA, "$1'$2"));
}
