/** The story that the demo tells, and that the manual's pictures come from. Every line of output is real. */
import { createTestRecord } from "../lib/testing/mod.ts";
import { runInProcess, type Scene } from "./in_process.ts";

export interface Step {
  name: string;
  caption: string;
  /** As a person would type it. */
  command: string;
  screen: string;
  code: number;
}

const QUESTION = "Are we still shipping the new onboarding flow?";

export async function* story(look: Pick<Scene, "columns" | "hasColour">): AsyncGenerator<Step> {
  const record = createTestRecord({ now: () => Date.parse("2026-03-02T09:30:00Z") });
  async function step(name: string, caption: string, how: { args: string[]; then?: string; stdin?: string }) {
    const { args, then = "", stdin } = how;
    const terminals: Scene["terminals"] = then.startsWith(" >") ? ["stderr"] : ["stdout", "stderr"];
    const printed = await runInProcess(args, { record, stdin, terminals, ...look });
    const command = `decisionscope ${
      args.map((arg) => arg.includes(" ") ? `"${arg}"` : arg).join(" ")
    }${then}`;
    return { name, caption, command, ...printed };
  }

  yield await step("ask", "Ask before you act.", { args: ["ask", QUESTION] });
  yield await step("hold", "Where the record has no answer, it holds.", {
    args: ["ask", "Is the longer free trial on?"],
  });
  const pin = await step("pin", "An answer may be a no, so a person reads it once and pins it.", {
    args: ["pin", QUESTION],
    then: " >> decisions.lock",
  });
  yield pin;
  const gate = { args: ["verify"], then: " < decisions.lock && ./deploy", stdin: pin.stdout };
  yield await step("stands", "The deploy goes ahead while the record says the same.", gate);

  const { cursor } = await record.client().listDecisionChanges();
  record.supersede("onboarding", {
    answer: "Do not ship the new onboarding flow until the sign-up bug is fixed.",
    rationale: "One sign-up in twenty fails on the new flow.",
    source: { state: "resolved", system: "slack", ref: "C04/1802", url: "https://slack.example/C04/1802" },
  });
  yield await step("verify", "Then the decision is reversed, and the same line stops the deploy.", gate);
  yield await step("feed", "The feed shows the reversal to whoever follows it.", {
    args: ["drain", "--since", cursor],
  });
}
