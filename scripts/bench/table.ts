/** The benchmark's result as a Markdown table, with each goal judged. */

export interface Row {
  measure: string;
  unit: string;
  source: number;
  released: number;
  /** What each form is compared with. */
  baseline: { name: string; source: number; released?: number };
  /** `faster` reads as baseline ÷ ours, at least; otherwise ours ÷ baseline, at most. */
  goal: { faster?: boolean; source?: number; released?: number; aim?: number };
}

const FORMS = ["source", "released"] as const;

function ratioOf(row: Row, form: typeof FORMS[number]): number {
  const ratio = row[form] / (row.baseline[form] ?? row.baseline.source);
  return row.goal.faster ? 1 / ratio : ratio;
}

function misses(row: Row, form: typeof FORMS[number]): boolean {
  const must = row.goal[form];
  return must !== undefined && !(row.goal.faster ? ratioOf(row, form) >= must : ratioOf(row, form) <= must);
}

export function meetsEveryGoal(rows: Row[]): boolean {
  return !rows.some((row) => FORMS.some((form) => misses(row, form)));
}

export function table(rows: Row[]): string {
  const cells = rows.map((row) => {
    const { measure, unit, baseline, goal } = row;
    const amount = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
    const times = (ratio: number | string) => `${ratio}x${goal.faster ? " faster" : ""}`;
    const musts = [...new Set(FORMS.map((form) => goal[form] ?? "none"))].join(" / ");
    return [
      measure,
      `${baseline.name}: ${FORMS.flatMap((form) => baseline[form] ?? []).map(amount).join(" / ")}`,
      ...FORMS.map((form) =>
        `${amount(row[form])}, ${times(ratioOf(row, form).toFixed(2))}${misses(row, form) ? " MISSED" : ""}`
      ),
      musts === "none" ? "" : times(musts),
      goal.aim ? `${goal.aim}x` : "",
    ];
  });
  const header = ["Measure", "Against", "Source", "Released", "Must", "Aim"];
  const widths = header.map((title, column) =>
    Math.max(title.length, ...cells.map((row) => row[column].length))
  );
  return [header, widths.map((width) => "-".repeat(width)), ...cells]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}
