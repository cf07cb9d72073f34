/** Runs a command line inside this process, for the demo, the pictures and the tests. */
import { type FileGrants, fileGrants } from "../lib/cli/files/grants.ts";
import type { Output } from "../lib/cli/io.ts";
import { main } from "../lib/cli/main.ts";
import type { ClientOptions } from "../mod.ts";

export interface Scene {
  /** Stands in for the environment. A test record fits. */
  record: ClientOptions;
  stdin?: string | Uint8Array;
  /** The streams that are a terminal. */
  terminals?: ("stdin" | "stdout" | "stderr")[];
  files?: FileGrants;
  columns?: number;
  hasColour?: boolean;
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
        printed[name] += text;
        if (isTerminal) printed.screen += text;
        return Promise.resolve(true);
      },
    };
  }
  let unread = typeof stdin === "string" ? new TextEncoder().encode(stdin) : stdin;
  function read(buffer: Uint8Array): Promise<number | null> {
    const chunk = unread.subarray(0, buffer.length);
    buffer.set(chunk);
    unread = unread.subarray(chunk.length);
    return Promise.resolve(chunk.length || null);
  }
  const io = {
    stdin: { isTerminal: terminals.includes("stdin"), read },
    stdout: output("stdout"),
    stderr: output("stderr"),
    files: scene.files ?? fileGrants(args),
  };
  return { code: await main(args, io, { token, url, fetch }), ...printed };
}
