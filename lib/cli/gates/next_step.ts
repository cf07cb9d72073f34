/** What to do about a pin that does not stand. */
import type { PinCheck } from "../../pins/check.ts";
import { digestOf, entryIdOf } from "../../pins/pin.ts";
import type { HoldReason } from "../../record/verdict.ts";
import { MAX_PIN_FILES } from "../../support/limits.ts";
import { truncate } from "../../support/text.ts";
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
    "Remove this pin only if the work no longer depends on it.",
  no_record:
    "If it was not dropped, ask the decision's owner, or pin a rephrased question and remove this pin.",
  not_observed: "Ask the record's operator to connect that system, or confirm the decision with its owner.",
  no_answer: "The subject is undecided again. Wait for a new decision, then check again.",
  unrecognized: "Ask the decision's owner, and check for a newer version of decisionscope.",
  record_unavailable: "Try again in a moment.",
};

const NARROWER_QUESTION =
  "If it was not dropped, pin a narrower question, with --type decision or --owner, and remove this pin.";
/** Enough to tell decisions apart, and few enough for a command that can be read. */
const SEARCH_WORDS = 8;

type Globals = Context["globals"];

export async function nextSteps(
  check: PinCheck,
  { file, globals }: { file?: string; globals: Globals },
): Promise<NextStep[]> {
  if (check.state === "error") return [{ advice: check.error.hint }];
  if (check.state === "hold") return [...searchSteps(check, globals), { advice: HOLD_ADVICE[check.reason] }];
  if (file === undefined) {
    const step = "run verify with the pin file's name. It then prints the command that renews this pin.";
    return renewalSteps(check, { advice: step }, globals);
  }
  // A shell drops the newlines at the end of a substituted word, so it could not ask the same query.
  if (Object.values(check.query).some((text) => text.endsWith("\n"))) {
    return reviewSteps(check, { files: [file], globals });
  }

  const { question, ...filters } = check.query;
  const expect = await digestOf(check.current, entryIdOf(check.result));
  const words = [
    question.startsWith("-") ? flag("question", question) : shellQuote(question),
    ...Object.entries({ ...filters, file, expect }).map(([name, value]) => flag(name, value)),
  ];
  return renewalSteps(
    check,
    { advice: "renew this pin:", command: commandOf(["pin", ...words], globals) },
    globals,
  );
}

export function reviewSteps(
  check: PinCheck,
  { files, globals }: { files: string[]; globals: Globals },
): NextStep[] {
  return renewalSteps(
    check,
    { advice: "accept it in a review:", command: refreshCommand(files, globals) },
    globals,
  );
}

/** What a person should know at the prompt of a review. */
export function promptSteps(check: PinCheck, globals: Globals): NextStep[] {
  const step = 'accept it. verify then passes with this answer, even if the answer is "no".';
  return renewalSteps(check, { advice: step }, globals);
}

/** It has as many files as one run takes. The next report then names the rest. */
export function refreshCommand(files: string[], globals: Globals): string {
  const names = files.slice(0, MAX_PIN_FILES.write).map(fileOperand);
  return commandOf(["pin", "--refresh", ...names], globals);
}

/** `step` completes the sentence that says when to renew. */
function renewalSteps(check: PinCheck, step: NextStep, globals: Globals): NextStep[] {
  const search = searchSteps(check, globals);
  const first = search.length > 0 ? `${NARROWER_QUESTION} If this is the same decision, read` : "Read";
  const condition =
    `${first} the new answer. If the work should stop or change, change the code to match, and ` +
    "commit the renewed pin with it. Only if the code follows the new answer,";
  return [...search, { ...step, advice: `${condition} ${step.advice}` }];
}

/** How to remove pins that have one outcome, if their other steps may call for that. A pin file must not be empty. */
export function removalSteps(
  pins: { check: PinCheck; file?: string; isOnlyPinInFile?: boolean }[],
): NextStep[] {
  const [{ check }] = pins;
  if (!mayBeDropped(check) && !(check.state === "hold" && check.reason === "closed")) return [];
  const emptied = pins.flatMap(({ file, isOnlyPinInFile }) =>
    file && isOnlyPinInFile ? fileOperand(file) : []
  );
  if (emptied.length === 0) return [{ advice: "To remove a pin, delete its line." }];
  return [{
    advice: "To remove a file's only pin, remove the file (with rm, if it was never committed):",
    command: `git rm ${emptied.join(" ")}`,
  }];
}

/** When a decision is dropped, its question finds a neighbour or nothing. That must not pass for a vague question. */
function mayBeDropped(check: PinCheck): boolean {
  return (check.state === "changed" && check.relation === "unknown") ||
    (check.state === "hold" && check.reason === "no_record");
}

function searchSteps(check: PinCheck, globals: Globals): NextStep[] {
  if (!mayBeDropped(check)) return [];
  const { answer } = check.pinned;
  const words = [...new Set(answer.match(/[\p{L}\p{M}\p{N}]{1,40}/gu) ?? [truncate(answer.trim(), 40)])];
  const longest = words.toSorted((a, b) => b.length - a.length).slice(0, SEARCH_WORDS);
  const search = flag("search", words.filter((word) => longest.includes(word)).join(" "));
  return [{
    advice: "The pinned decision may have been dropped. First see what became of it:",
    command: commandOf(["list", search], globals),
  }];
}

function commandOf(words: string[], globals: Globals): string {
  // Without these the command would ask another record, or fail.
  const carried = (["demo", "allow-http"] as const).filter((name) => globals[name]).map((name) =>
    `--${name}`
  );
  return ["decisionscope", ...words, ...carried].join(" ");
}

function fileOperand(name: string): string {
  return shellQuote(name.replace(/^-/, "./-"));
}

function flag(name: string, value: string): string {
  return `--${name}${value.startsWith("-") ? "=" : " "}${shellQuote(value)}`;
}
