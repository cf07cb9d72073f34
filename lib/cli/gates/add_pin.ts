/** `pin QUESTION`: saves today's answer. It replaces another answer only if someone has seen the change. */
import { editPinFile, readPinFileToChange, requireOrganization } from "../../files/edit_pin_file.ts";
import { UserFile } from "../../files/user_file.ts";
import { checkPin } from "../../pins/check.ts";
import { askForPin, digestOf, type Pin, pinFrom, pinKey } from "../../pins/pin.ts";
import { formatPin, type PinFile } from "../../pins/pin_file.ts";
import { renewedPin } from "../../pins/renewal.ts";
import type { Query } from "../../record/types.ts";
import { type Answer, holdFailure } from "../../record/verdict.ts";
import { DecisionscopeError, fromPlainError, invalidArgument } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { excerpt } from "../../support/text.ts";
import type { Context } from "../context/command.ts";
import { createLayout } from "../render/layout.ts";
import { type CheckedPin, placed } from "./check_pins.ts";
import { findingsOf } from "./findings.ts";
import { findingBlocks } from "./gate_text.ts";
import { nextSteps } from "./next_step.ts";
import { receipt } from "./pin_receipt.ts";
import { canReview, confirm } from "./review.ts";

export async function addPin(
  query: Query,
  { name, expect }: { name?: string; expect?: string },
  context: Context,
): Promise<number> {
  const { io, client, globals, prepared } = context;
  const { refusal, warning } = prepared.newFile ?? {};
  if (refusal) throw fromPlainError(refusal);
  const file = name === undefined ? undefined : new UserFile(name, "write", io);
  if (file?.name.includes("*") && !await file.stat().catch(() => undefined)) {
    throw invalidArgument(`A new pin goes in one file, not a pattern: ${file.label}`, "Name the file");
  }
  // A file that cannot be changed is reported before any request.
  const before = file && (await readPinFileToChange(file)).pins;

  const { verdict, orgId } = await askForPin(client(), query);
  if (before) requireOrganization(before, orgId);
  if (verdict.verdict === "hold") throw holdFailure(verdict);
  const pinned = pinFrom(query, verdict, orgId);
  if (expect && expect.trim().toLowerCase() !== await digestOf(pinned, pinned.id)) throw unexpected(pinned);

  const layout = await createLayout(io.stderr);
  let replaced: Pin[] = [];
  if (file && before) {
    const shown = expect === undefined && canReview(io) ? changesIn(before, pinned, verdict) : [];
    if (shown.length > 0 && !await confirm(findingsOf(shown, globals), { io, layout, globals })) {
      throw notAccepted("Nothing was saved");
    }
    const accepted = new Set(shown.map(({ pin }) => pinKey(pin)));
    const unseen = await editPinFile(file, (pins) => {
      requireOrganization(pins, orgId);
      const unseen = expect
        ? []
        : changesIn(pins, pinned, verdict).filter(({ pin }) => !accepted.has(pinKey(pin)));
      if (unseen.length > 0) return unseen;
      const renewals = pins.entriesFor(pinned)
        .map(({ pin }) => renewedPin({ pin, check: checkPin(pin, verdict, orgId) }, orgId));
      replaced = pins.set(renewals.find((renewal) => renewal?.id) ?? pinned);
      return unseen;
    });
    if (unseen.length > 0) {
      for (const pin of unseen) pin.next = await nextSteps(pin.check, { file: name, globals });
      await io.stderr.write(findingBlocks(findingsOf(unseen, globals), layout));
      throw notAccepted("Nothing was saved. Read the new answer, and take the next step above");
    }
  } else if (!await io.stdout.write(`${formatPin(pinned)}\n`)) return EXIT.ok;

  await io.stderr.write(receipt(pinned, { result: verdict.result, replaced, file: file?.label, layout }));
  if (warning) await io.stderr.write(layout.heading(warning, { lead: "Warning: ", leadStyle: "yellow" }));
  return EXIT.ok;
}

/** The file's pins of the same query that do not stand on today's answer. */
function changesIn(file: PinFile, today: Pin, answer: Answer): CheckedPin[] {
  return file.entriesFor(today)
    .map((entry) => ({ ...placed(entry, file.name), check: checkPin(entry.pin, answer, today.org_id) }))
    .filter(({ check }) => check.state !== "stands");
}

function unexpected({ answer, conditions }: Pin): DecisionscopeError {
  const says = `${excerpt(answer)}${conditions ? ` Conditions: ${excerpt(conditions)}` : ""}`;
  return new DecisionscopeError("hold", `This is not the expected answer. The record now says: ${says}`, {
    hint: "Nothing was pinned. Run verify again, and read the new answer",
  });
}

function notAccepted(hint: string): DecisionscopeError {
  return new DecisionscopeError("hold", "This question is pinned with another answer", { hint });
}
