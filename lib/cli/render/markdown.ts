/** Builds Markdown in which text from users and the record stays text. */
import type { Heading, List, Paragraph, PhrasingContent, RootContent } from "mdast";
import { toMarkdown } from "mdast-util-to-markdown";
import { oneLine } from "../../support/text.ts";

/** A plain string is the program's own text. */
export type Inline = string | PhrasingContent;

/** GitHub turns addresses, @names and #numbers into links even if they are escaped, but not inside code. */
export function literal(text: string): PhrasingContent {
  return { type: "inlineCode", value: oneLine(text) || "(blank)" };
}

/** A `literal` by itself, as Markdown. */
export function codeSpan(text: string): string {
  return toMarkdown(literal(text)).trimEnd();
}

export function bold(...parts: Inline[]): PhrasingContent {
  return { type: "strong", children: phrasing(parts) };
}

export function heading(depth: Heading["depth"], ...parts: Inline[]): Heading {
  return { type: "heading", depth, children: phrasing(parts) };
}

export function paragraph(...parts: Inline[]): Paragraph {
  return { type: "paragraph", children: phrasing(parts) };
}

export function bullets(items: Inline[][]): List {
  const children = items.map((parts) => ({ type: "listItem" as const, children: [paragraph(...parts)] }));
  return { type: "list", spread: false, children };
}

export function document(children: RootContent[]): string {
  return toMarkdown({ type: "root", children }, { bullet: "-" });
}

function phrasing(parts: Inline[]): PhrasingContent[] {
  return parts.map((part) => typeof part === "string" ? { type: "text", value: part } : part);
}
