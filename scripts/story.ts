/** The story that the demo tells, and that the manual's pictures come from. Every line of output is real. */
import { join } from "node:path";
import { shellQuote } from "../lib/cli/render/shell_quote.ts";
import { createDemoRecord } from "../lib/testing/demo.ts";
import { source } from "../lib/testing/samples.ts";
import { runInProcess, type Scene } from "./in_process.ts";
import { ROOT } from "./shell.ts";

export interface Step {
  name: string;
  caption: string;
  /** As a person would type it. */
  command: string;
  screen: string;
  code: number;
}

const QUESTION = "Are we still shipping the new onboarding flow?";

/** It keeps its pin file in a temporary repository inside dist/, so that it needs no other folder. */
export async function* story(look: Pick<Scene, "columns" | "hasColour">): AsyncGenerator<Step> {
  await Deno.mkdir(join(ROOT, "dist"), { recursive: true });
  const folder = await Deno.makeTempDir({ dir: join(ROOT, "dist") });
  try {
    await new Deno.Command("git", { args: ["init", folder], clearEnv: true }).output();
    yield* steps({ ...look, folder });
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

async function* steps(scene: Partial<Scene>): AsyncGenerator<Step> {
  const record = createDemoRecord(Date.parse("2026-03-05T09:30:00Z"));
  async function step(
    name: string,
    caption: string,
    args: string[],
    { then = "", stdin = "" } = {},
  ): Promise<Step> {
    const printed = await runInProcess(args, { ...scene, record, stdin, terminals: ["stdout", "stderr"] });
    const words = args.map((arg) => /^(--|\.$)/.test(arg) ? arg : shellQuote(arg));
    // A slow machine also draws a progress line, which is erased again.
    const screen = printed.screen.replace(/\r[^\n]*\r/g, "");
    return { name, caption, command: `decisionscope ${words.join(" ")}${then}`, screen, code: printed.code };
  }

  yield await step("ask", "Ask before you act.", ["ask", QUESTION]);
  yield await step("hold", "A reversed or blocked decision is a hold.", [
    "ask",
    "Is the longer free trial on?",
  ]);
  yield await step("pin", "An answer may say no, so a person reads it once and pins it.", [
    "pin",
    QUESTION,
  ]);
  const [gate, deploy] = [["verify", "."], { then: " && ./deploy" }];
  yield await step("stands", "The deploy goes ahead while the record says the same.", gate, deploy);

  record.supersede("onboarding", {
    answer: "Do not ship the new onboarding flow until the sign-up bug is fixed.",
    rationale: "One sign-up in twenty fails on the new flow.",
    source: source("slack", "C04/1802"),
  });
  yield await step(
    "verify",
    "Then the decision is reversed, and the same line stops the deploy.",
    gate,
    deploy,
  );
  const event = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "./deploy" } };
  yield await step("hook", "A coding agent that tries to deploy is stopped too, and is told why.", ["hook"], {
    then: " < event.json",
    stdin: JSON.stringify(event),
  });
  yield await step("list", "Anyone can see what changed in the last few days.", [
    "list",
    "--after",
    "2026-03-02",
  ]);
}
