/** What to do about a pin that does not stand. */
import type { PinCheck } from "../../pins/check.ts";
import { digestOf, entryIdOf } from "../../pins/pin.ts";
import type { HoldReason } from "../../record/verdict.ts";
import { MAX_PIN_FILES } from "../../support/limits.ts";
import type { Context } from "../context/command.ts";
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

export const NARROWER_QUESTION =
  "Pin a narrower question, with --type decision or --owner, and delete this pin's line.";

type Globals = Context["globals"];

export async function nextStep(
  check: PinCheck,
  { file, globals }: { file?: string; globals: Globals },
): Promise<NextStep> {
  if (check.state === "error") return { advice: check.error.hint };
  if (check.state === "hold") return { advice: HOLD_ADVICE[check.reason] };
  if (file === undefined) {
    return {
      advice: `${
        beforeRenewing(check)
      } run verify with the pin file's name. It then prints the command that renews this pin.`,
    };
  }
  // A shell drops the newlines at the end of a substituted word, so it could not ask the same query.
  if (Object.values(check.query).some((text) => text.endsWith("\n"))) {
    return reviewStep(check, { files: [file], globals });
  }

  const { question, ...filters } = check.query;
  const expect = await digestOf(check.current, entryIdOf(check.result));
  const words = [
    question.startsWith("-") ? flag("question", question) : shellQuote(question),
    ...Object.entries({ ...filters, file, expect }).map(([name, value]) => flag(name, value)),
  ];
  return { advice: `${beforeRenewing(check)} renew this pin:`, command: pinCommand(words, globals) };
}

export function reviewStep(
  check: PinCheck,
  { files, globals }: { files: string[]; globals: Globals },
): NextStep {
  return {
    advice: `${beforeRenewing(check)} accept it in a review:`,
    command: refreshCommand(files, globals),
  };
}

/** It has as many files as one run takes. The next report then names the rest. */
export function refreshCommand(files: string[], globals: Globals): string {
  const names = files.slice(0, MAX_PIN_FILES.write).map((name) => shellQuote(name.replace(/^-/, "./-")));
  return pinCommand(["--refresh", ...names], globals);
}

function beforeRenewing(check: PinCheck): string {
  return check.state === "changed" && check.relation === "unknown"
    ? `${NARROWER_QUESTION} Only if this is the same decision, and the work should still go ahead,`
    : "Read the new answer. Only if the work should still go ahead,";
}

function pinCommand(words: string[], globals: Globals): string {
  // Without these the command would ask another record, or fail.
  const carried = (["demo", "allow-http"] as const).filter((name) => globals[name]).map((name) =>
    `--${name}`
  );
  return ["decisionscope pin", ...words, ...carried].join(" ");
}

function flag(name: string, value: string): string {
  return `--${name}${value.startsWith("-") ? "=" : " "}${shellQuote(value)}`;
}
