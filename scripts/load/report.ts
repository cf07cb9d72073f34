/** How the benchmark and the soak choose their parts, and print their results. */

/** The parts that `names` asks for, or all of them. */
export function chosen<Part>(parts: Record<string, Part>, names: string[]): [name: string, part: Part][] {
  if (!names.every((name) => Object.hasOwn(parts, name))) {
    throw new Error(`The parts are ${Object.keys(parts).join(", ")}`);
  }
  return Object.entries(parts).filter(([name]) => names.length === 0 || names.includes(name));
}

export async function withProgress<T>(name: string, work: () => Promise<T>): Promise<T> {
  const began = performance.now();
  const result = await work();
  console.error(`Finished ${name} in ${seconds(performance.now() - began)}`);
  return result;
}

/** To two significant digits, which is all that repeats from run to run, but never coarser than a whole number. */
export function rounded(value: number): string {
  return value.toLocaleString(
    "en",
    value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 },
  );
}

export const seconds = (ms: number): string => `${rounded(ms / 1000)} s`;

/** A table as `deno fmt` would lay it out, so that it can be pasted into the manual. */
export function markdownTable(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column].length))
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}
