/** What `pin` shows once it has pinned an answer. */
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
    ]) +
    layout.heading('Read it: verify passes as long as it stays the same, even if the answer is "no".', {
      style: "dim",
    });
}
