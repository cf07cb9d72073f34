/** The benchmark's result as a Markdown table, with each guard judged. */
import { markdownTable } from "../../tooling/load/markdown_table.ts";
import type { ByForm } from "./bench.ts";

export interface Row extends ByForm<number> {
  measure: string;
  unit: string;
  /** What both forms are compared with, or each with its own. */
  against?: { name: string; amount: number | ByForm<number> };
  /** A limit on the figure, on figure ÷ baseline, or on baseline ÷ figure. */
  guard?: { atMost?: number; atMostTimes?: number; timesFaster?: number };
}

const FORMS = ["source", "released"] as const;
type Form = typeof FORMS[number];

function ratioOf({ against, ...row }: Row, form: Form): number {
  if (!against) return NaN;
  return row[form] / (typeof against.amount === "number" ? against.amount : against.amount[form]);
}

/** A figure that is not a number misses any guard. */
function misses(row: Row, form: Form): boolean {
  const { atMost, atMostTimes, timesFaster } = row.guard ?? {};
  const isOver = (value: number, limit?: number) => limit !== undefined && !(value <= limit);
  const ratio = ratioOf(row, form);
  return isOver(row[form], atMost) || isOver(ratio, atMostTimes) ||
    isOver(ratio, timesFaster && 1 / timesFaster);
}

/** A line for each row that misses its guard. */
export function missedGuards(rows: Row[]): string[] {
  return rows.filter((row) => FORMS.some((form) => misses(row, form)))
    .map(({ measure, guard }) => `${measure}: missed ${Deno.inspect(guard)}`);
}

export function table(rows: Row[]): string {
  return markdownTable(["Measure", "Against", "Source", "Released"], rows.map(cellsOf));
}

function cellsOf(row: Row): string[] {
  const { measure, unit, against, guard } = row;
  const amountOf = (value: number) =>
    `${
      value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })
    } ${unit}`
      .trim();
  const times = (ratio: number) =>
    guard?.timesFaster ? `${(1 / ratio).toFixed(2)}x faster` : `${ratio.toFixed(2)}x`;
  const baselines = ({ amount }: NonNullable<Row["against"]>) =>
    typeof amount === "number" ? [amount] : FORMS.map((form) => amount[form]);
  return [
    measure,
    against ? `${against.name}: ${baselines(against).map(amountOf).join(" / ")}` : "",
    ...FORMS.map((form) =>
      amountOf(row[form]) + (against ? `, ${times(ratioOf(row, form))}` : "") +
      (misses(row, form) ? " MISSED" : "")
    ),
  ];
}
