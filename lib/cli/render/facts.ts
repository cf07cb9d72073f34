/** A decision's fields in words. Nothing checked them, so any may be missing or of another type. */
import { type Fields, fieldsOf, textOf } from "../../support/json.ts";
import type { Query } from "../../record/types.ts";

/** The day of an ISO time, as the record wrote it. */
export function dayOf(time: unknown): string | undefined {
  return textOf(time)?.replace(/^(\d{4}-\d\d-\d\d)T.*/, "$1");
}

export function statusOf({ status, lifecycle_state, subject }: Fields): string | undefined {
  return joined([textOf(status)?.replaceAll("_", " "), lifecycle_state, fieldsOf(subject).state], ", ");
}

export function ownerOf(decision: Fields): string | undefined {
  const owner = fieldsOf(decision.owner);
  return textOf(owner.name) ?? (owner.state === "unowned" ? "nobody" : undefined);
}

export function sourceOf(decision: Fields): string | undefined {
  const { state, system, ref, url } = fieldsOf(decision.source);
  return state === "unresolved" ? "not known" : joined([joined([system, ref], " "), url], "\n");
}

/** Conditions of a type that the contract does not have are still shown: hiding them would change the answer. */
export function conditionsOf({ conditions }: { conditions?: unknown }): string | undefined {
  return typeof conditions === "string" || !conditions ? textOf(conditions) : JSON.stringify(conditions);
}

export function questionOf({ question, ...filters }: Query): string {
  const given = Object.entries(filters).map(([name, value]) => `${name}: ${value}`);
  return given.length > 0 ? `${question} (${given.join(", ")})` : question;
}

function joined(parts: unknown[], separator: string): string | undefined {
  return parts.filter(textOf).join(separator) || undefined;
}
