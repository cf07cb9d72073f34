/** A decision's fields as text for people. */
import { detailsOf } from "../../record/details.ts";
import type { Query } from "../../record/types.ts";
import { lenientText } from "../../schemas/lenient.ts";

export function describeDecision(payload: unknown) {
  const details = detailsOf(payload);
  const { status, owner, source, subject, conditions } = details;
  return {
    answer: details.answer ?? subject.currentAnswer,
    // Conditions that are not text are still shown: hiding them would change the answer.
    conditions: lenientText.parse(
      conditions && typeof conditions !== "string" ? JSON.stringify(conditions) : conditions,
    ),
    status: joined([status?.replaceAll("_", " "), details.lifecycle_state, subject.state], ", "),
    owner: owner.name ?? (owner.state === "unowned" ? "nobody" : undefined),
    source: source.state === "unresolved"
      ? "not known"
      : joined([joined([source.system, source.ref], " "), source.url], "\n"),
    decided: dayOf(details.decided_at),
    due: dayOf(details.due_at),
    details,
  };
}

export function questionOf({ question, ...filters }: Query): string {
  const given = Object.entries(filters).map(([name, value]) => `${name}: ${value}`);
  return given.length > 0 ? `${question} (${given.join(", ")})` : question;
}

/** The day of an ISO time, as the record wrote it. */
function dayOf(time: string | undefined): string | undefined {
  return time?.replace(/^(\d{4}-\d\d-\d\d)[T ].*/, "$1");
}

function joined(parts: (string | undefined)[], separator: string): string | undefined {
  return parts.filter(Boolean).join(separator) || undefined;
}
