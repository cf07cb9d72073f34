/** `deno task pictures`: draws steps of the demo as SVG. A test fails when the files are out of date. */
import { mock } from "node:test";
import widthOf from "string-width";
import { story } from "./story.ts";

const COLUMNS = 92;
const [CELL_WIDTH, LINE_HEIGHT, MARGIN] = [8.4, 17, 18];
/** By the terminal's code for each style. */
const LOOKS: Record<string, string> = {
  1: `fill="#ffffff" font-weight="bold"`,
  2: `fill="#8b949e"`,
  31: `fill="#ff7b72"`,
  32: `fill="#7ee787"`,
  33: `fill="#e3b341"`,
  "31;4": `fill="#ff7b72" text-decoration="underline"`,
  "33;1;4": `fill="#e3b341" font-weight="bold" text-decoration="underline"`,
  36: `fill="#56d4dd"`,
};

/** The files' contents, by their paths. */
export async function pictures(): Promise<Map<string, string>> {
  const drawn = new Map<string, string>();
  // The list says how many days it covers.
  const clock = mock.method(Date, "now", () => Date.parse("2026-03-06T00:00Z"));
  const steps = await Array.fromAsync(story({ columns: COLUMNS, hasColour: true })).finally(() =>
    clock.mock.restore()
  );
  for (const { name, command, screen } of steps) {
    if (["ask", "verify", "list"].includes(name)) {
      drawn.set(`docs/${name}.svg`, draw(`\x1b[2m$\x1b[0m ${command}\n${screen}`));
    }
  }
  return drawn;
}

function draw(screen: string): string {
  const lines = screen.trimEnd().split("\n");
  const columns = Math.max(COLUMNS, ...lines.map((line) => widthOf(line)));
  const [width, height] = [
    Math.ceil(columns * CELL_WIDTH) + 2 * MARGIN,
    lines.length * LINE_HEIGHT + 2 * MARGIN,
  ];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>`,
    `<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#c9d1d9">`,
    ...lines.flatMap((line, row) => drawLine(line, MARGIN + 13 + row * LINE_HEIGHT)),
    "</g>\n</svg>\n",
  ].join("\n");
}

/** Each run of one style is placed by its column, so that the rules line up in any font. */
function drawLine(line: string, y: number): string[] {
  let column = 0;
  return `0m${line}`.split("\x1b[").flatMap((run) => {
    const [, code, indent, text] = run.match(/^([\d;]+)m( *)(.*)$/)!;
    const x = (MARGIN + (column + indent.length) * CELL_WIDTH).toFixed(1);
    column += indent.length + widthOf(text);
    const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
    return text
      ? [`<text x="${x}" y="${y}" xml:space="preserve" ${LOOKS[code] ?? ""}>${escaped}</text>`]
      : [];
  });
}

if (import.meta.main) { for (const [path, svg] of await pictures()) await Deno.writeTextFile(path, svg); }
