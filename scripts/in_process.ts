/** Runs a command line inside this process, for the demo, the pictures and the tests. */
import type { Output } from "../lib/cli/context/io.ts";
import { main } from "../lib/cli/main.ts";
import { tokenize } from "../lib/startup/command_line.ts";
import { prepare } from "../lib/startup/prepare.ts";
import { readerOf } from "../lib/support/lines.ts";
import type { ClientOptions } from "../mod.ts";

export interface Scene {
  /** Stands in for the environment. A test record fits. */
  record: ClientOptions;
  stdin?: string | Uint8Array;
  /** The streams that are a terminal. */
  terminals?: ("stdin" | "stdout" | "stderr")[];
  /** What a person answers at each prompt. */
  replies?: string[];
  /** Where relative names start. */
  folder?: string;
  isStdoutClosed?: boolean;
  columns?: number;
  hasColour?: boolean;
  hasOutageCode?: boolean;
}

export interface Printed {
  code: number;
  stdout: string;
  stderr: string;
  /** What reached a terminal, in order. */
  screen: string;
}

export async function runInProcess(args: string[], scene: Scene): Promise<Printed> {
  const { record: { token, url, fetch }, stdin = "", terminals = [], columns = 80, hasColour = false } =
    scene;
  const printed = { stdout: "", stderr: "", screen: "" };
  function output(name: "stdout" | "stderr"): Output {
    const isTerminal = terminals.includes(name);
    return {
      isTerminal,
      hasColour: isTerminal && hasColour,
      columns: () => isTerminal ? columns : Infinity,
      write(text) {
        if (name === "stdout" && scene.isStdoutClosed) return Promise.resolve(false);
        printed[name] += text;
        if (isTerminal) printed.screen += text;
        return Promise.resolve(true);
      },
    };
  }
  const input = readerOf(typeof stdin === "string" ? new TextEncoder().encode(stdin) : stdin);
  const replies = scene.replies?.values();
  const stderr = output("stderr");
  const streams = { stdin: { ...input, isTerminal: terminals.includes("stdin") }, stdout: output("stdout") };
  const prepared = await prepare(tokenize(args), { ...streams, folder: scene.folder ?? "." });
  const io = {
    ...streams,
    stderr,
    prompt: (question: string) => stderr.write(question).then(() => replies?.next().value),
    locations: prepared.fileAccess.locations,
  };
  return {
    code: await main({ ...prepared, hasOutageCode: scene.hasOutageCode }, io, { token, url, fetch }),
    ...printed,
  };
}
