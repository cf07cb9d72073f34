/** What the gates tell a person: which decision moved, from what to what, whose it is, and what to do. */
import type { Client } from "../../client/client.ts";
import type { Output } from "../io.ts";
import { Progress } from "./progress.ts";
import { type PinCheck, verify } from "../../pins/verify.ts";
import type { Pin, Terms } from "../../pins/pin.ts";
import { count, oneLine } from "../../support/text.ts";
import { describeDecision, questionOf } from "./decision_text.ts";
import { EXIT } from "../command.ts";
import type { Layout, Row, Style } from "./layout.ts";

export const REFRESH_EXAMPLE = "decisionscope pin --refresh < decisions.lock > new && mv new decisions.lock";
const MARKS: Record<PinCheck["state"], [mark: string, Style]> = {
  stands: ["✓", "green"],
  changed: ["✗", "red"],
  hold: ["✗", "red"],
  error: ["?", "yellow"],
};

export function exitCodeOf(checks: PinCheck[]): number {
  if (checks.some(({ state }) => state === "changed" || state === "hold")) return EXIT.doNotProceed;
  return checks.every(({ state }) => state === "stands") ? EXIT.ok : EXIT.failed;
}

export function termRows(label: string, { answer, conditions }: Terms, style?: Style): Row[] {
  return [[label, answer, style], ["Conditions", conditions ?? undefined, style]];
}

/** One pin's part of a report. `word` stands in for its state. */
export function checkBlock(
  check: PinCheck,
  { layout, line, word = check.state, more = [] }: {
    layout: Layout;
    line: number;
    word?: string;
    more?: Row[];
  },
): string {
  const [mark, leadStyle] = MARKS[word === "renewed" ? "stands" : check.state];
  const heading = layout.heading(`${questionOf(check.query)} [line ${line}]`, {
    lead: `${mark} ${word.padEnd(7)}  `,
    leadStyle,
  });
  const table = layout.table([...detailsOf(check), ...more]);
  return heading + (table && `${table}\n`);
}

function detailsOf(check: PinCheck): Row[] {
  if (check.state === "stands") return [];
  if (check.state === "error") return [["Error", check.error.message]];

  const decision = describeDecision(check.result);
  const origin: Row[] = [
    ["Why", decision.details.rationale],
    ["Owner", decision.owner],
    ["Decided", decision.decided],
    ["Source", decision.source],
  ];
  if (check.state === "hold") {
    const said = decision.answer;
    return [
      ...termRows("Pinned", check.pinned),
      ["Now", check.explanation, "bold"],
      ["Its text", said === check.pinned.answer ? undefined : said],
      ["Conditions", decision.conditions],
      ...origin,
    ];
  }
  // Conditions that came or went are shown on both sides, so that the difference can be seen.
  const hasConditions = check.pinned.conditions !== null || check.current.conditions !== null;
  const shown = ({ answer, conditions }: Terms) => (
    {
      answer,
      conditions: hasConditions ? (conditions ?? "(none)").trim() || "(blank)" : null,
    }
  );
  return [
    ...termRows("Pinned", shown(check.pinned)),
    ...termRows("Now", shown(check.current), "bold"),
    [
      "Note",
      visible(check.pinned) === visible(check.current)
        ? "They differ only in spacing or invisible characters."
        : undefined,
    ],
    ...origin,
  ];
}

function visible({ answer, conditions }: Terms): string {
  return `${answer}${conditions ?? ""}`.replace(/[\s\p{Cf}]/gu, "");
}

export function nextStep(check: PinCheck): string | undefined {
  switch (check.state) {
    case "changed":
      return "Read the new answer. Only if the work should still go ahead, pin that question again in place of this line.";
    case "hold":
      return "Ask the decision's owner. Wait for the hold to lift, or remove the pin if the work no longer depends on it.";
    case "error":
      return check.error.hint;
  }
}

/** The last word on pins that do not all stand. It names one cause, for a log that shows stderr alone. */
export function conclusion(checks: PinCheck[]): string {
  const amounts = [["changed", "changed"], ["hold", "on hold"], ["error", "not checked"]].flatMap(
    ([state, words]) => {
      const amount = checks.filter((check) => check.state === state).length;
      return amount > 0 ? [`${amount} ${words}`] : [];
    },
  );
  const failure = checks.find((check) => check.state === "error")?.error;
  const cause = failure ? `Error: ${oneLine(failure.message)}\n${oneLine(failure.hint)}\n` : "";
  return `${cause}Do not proceed: of ${count(checks.length, "pin")}, ${amounts.join(", ")}\n`;
}

/** Checks the pins, with progress on a terminal. */
export async function verifyWithProgress(
  client: Client,
  pins: Pin[],
  { stderr, concurrency }: { stderr: Output; concurrency?: number },
): Promise<PinCheck[]> {
  const progress = new Progress(stderr);
  const onProgress = (done: number, total: number) => progress.update(`Checked ${done} of ${total}`);
  return await verify(client, pins, { concurrency, onProgress, onRetry: progress.onRetry }).finally(() =>
    progress.replaceWith()
  );
}

/** Whether the conclusion names this pin's error, and other pins have it too. */
export function sharesMainError(checks: PinCheck[]): (check: PinCheck) => boolean {
  const messages = checks.flatMap((check) => check.state === "error" ? [check.error.message] : []);
  const isShared = messages.lastIndexOf(messages[0]) > 0;
  return (check) => isShared && check.state === "error" && check.error.message === messages[0];
}
