/** What to do about a pin that does not stand. */
import { digestOf } from "../../pins/pin.ts";
import type { PinCheck } from "../../pins/verify.ts";
import type { HoldReason } from "../../record/verdict.ts";
import type { Context } from "../command.ts";
import { shellQuote } from "../render/shell_quote.ts";

export interface NextStep {
  advice: string;
  /** One line that a shell runs as it is. */
  command?: string;
}

const HOLD_ADVICE: Record<HoldReason, string> = {
  status: "Ask the decision's owner. The pin is checked as usual once the decision is unblocked.",
  closed:
    "This decision was dropped or replaced, so waiting will not help. If another one replaced it, pin that. " +
    "Delete this pin's line only if the work no longer depends on it.",
  no_record: "The record no longer finds an answer. Ask the decision's owner, or pin a rephrased question " +
    "and delete this pin's line.",
  not_observed: "Ask the record's operator to connect that system, or confirm the decision with its owner.",
  no_answer: "The subject is undecided again. Wait for a new decision, then check again.",
  unrecognized: "Ask the decision's owner, and check for a newer version of decisionscope.",
  record_unavailable: "Try again in a moment.",
};

export async function nextStep(
  check: PinCheck,
  { file, globals }: { file?: string; globals: Context["globals"] },
): Promise<NextStep> {
  if (check.state === "error") return { advice: check.error.hint };
  if (check.state === "hold") return { advice: HOLD_ADVICE[check.reason] };
  const advice = "Read the new answer. Only if the work should still go ahead,";
  if (file === undefined) {
    return {
      advice:
        `${advice} run verify with the pin file's name. It then prints the command that renews this pin.`,
    };
  }

  const { question, ...filters } = check.query;
  // Without these the command would ask another record, or fail.
  const carried = (["demo", "allow-http"] as const).filter((name) => globals[name]).map((name) =>
    `--${name}`
  );
  // A shell drops the newlines at the end of a substituted word, so it could not ask the same query.
  const words = Object.values(check.query).some((text) => text.endsWith("\n"))
    ? ["--refresh", flag("file", file)]
    : [
      question.startsWith("-") ? flag("question", question) : shellQuote(question),
      ...Object.entries({ ...filters, file, expect: await digestOf(check.current) }).map(([name, value]) =>
        flag(name, value)
      ),
    ];
  return {
    advice: `${advice} renew this pin:`,
    command: ["decisionscope pin", ...words, ...carried].join(" "),
  };
}

function flag(name: string, value: string): string {
  return `--${name}${value.startsWith("-") ? "=" : " "}${shellQuote(value)}`;
}
