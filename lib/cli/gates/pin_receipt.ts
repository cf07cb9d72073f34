/** What `pin` shows once it has pinned an answer. */
import { basename } from "node:path";
import { PIN_FILE_NAME } from "../../support/paths.ts";
import { type Pin, termsKey } from "../../pins/pin.ts";
import type { QueryResult } from "../../record/types.ts";
import { confidenceRow } from "../render/card.ts";
import { describeDecision, questionOf } from "../render/decision_text.ts";
import type { Layout } from "../render/layout.ts";
import { changeRows, termRows } from "./gate_rows.ts";

export function receipt(
  pinned: Pin,
  { result, replaced, file, layout }: { result: QueryResult; replaced: Pin[]; file?: string; layout: Layout },
): string {
  const different = replaced.filter((old) => termsKey(old) !== termsKey(pinned));
  const lead = different.length > 0 ? "Renewed: " : replaced.length > 0 ? "Already pinned: " : "Pinned: ";
  const rows = different.length > 0
    ? different.flatMap((old) => changeRows(old, pinned, layout.hasColour))
    : termRows("Answer", pinned);
  // These show whether the question found the entry that was meant.
  const { owner, decided, source, details } = describeDecision(result);
  return layout.heading(`${questionOf(pinned.query)}${file ? ` [${file}]` : ""}`, { lead }) +
    layout.table([
      ...rows,
      ["Owner", owner],
      ["Decided", decided],
      ["Source", source],
      confidenceRow(details.confidence),
      ["Organization", pinned.org_id],
      ["Note", replaced.length > 1 ? `${replaced.length} pins of this question became one.` : undefined],
      ["Note", replaced.some(({ pin }) => pin === 1) ? "It is format 2 now." : undefined],
      ["Note", whyNotFound(file)],
    ]) +
    layout.heading('Read it: verify passes as long as it stays the same, even if the answer is "no".', {
      style: "dim",
    });
}

/** A pin that `verify .` does not find would gate nothing. */
function whyNotFound(file: string | undefined): string | undefined {
  if (file === undefined) {
    return `The pin went to stdout. To save it, redirect that, or add --file ${PIN_FILE_NAME}.`;
  }
  return basename(file) === PIN_FILE_NAME
    ? undefined
    : `verify . finds only files that are named ${PIN_FILE_NAME}, so you must name this one.`;
}
