/** The process's streams, files and signals. They are passed to commands, so that tests can replace them. */
import { IS_WINDOWS } from "../../support/paths.ts";
import type { FileContext } from "../../files/user_file.ts";
import type { PreparedRun } from "../../startup/prepare.ts";
import { readStdin, streamFailure, whenReady } from "../../startup/streams.ts";
import { untilAborted } from "../../support/abort.ts";
import { invalidArgument } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import type { Reader } from "../../support/bytes.ts";
import { type Line, readLines } from "../../support/lines.ts";
import { prompt } from "./prompt.ts";

export interface Output {
  isTerminal: boolean;
  hasColour: boolean;
  /** The terminal's width. Anything else has no limit. */
  columns(): number;
  /** Writes all of `text`. Resolves to false if the reader has gone, which is not a failure. */
  write(text: string): Promise<boolean>;
  /** Defined if the stream is a file that already has content. */
  existingFile?(): Promise<{ isStdin: boolean } | undefined>;
}

export interface Io extends FileContext {
  stdin: Reader & { isTerminal: boolean };
  stdout: Output;
  stderr: Output;
  /** Asks on stderr, and reads a line from the terminal. Undefined at the end of input. */
  prompt(question: string): Promise<string | undefined>;
}

/** A command that waited for input from a terminal would seem to hang. */
export function stdinLines({ stdin }: Io, hint: string): AsyncIterable<Line[]> {
  if (stdin.isTerminal) throw invalidArgument("This reads from stdin, which is a terminal", hint);
  return readLines(stdin);
}

const encoder = new TextEncoder();

export function processIo({ fileAccess: { locations } }: PreparedRun): Io {
  const interrupted = listenForSignals();
  const read = (buffer: Uint8Array) => untilAborted(readStdin(buffer), interrupted);
  const stderr = outputOf(Deno.stderr, "stderr");
  // With cbreak, Ctrl-C still interrupts. Windows does not have it.
  const setRaw = (isRaw: boolean) => Deno.stdin.setRaw(isRaw, { cbreak: !IS_WINDOWS });
  return {
    stdin: { isTerminal: Deno.stdin.isTerminal(), read },
    stdout: { ...outputOf(Deno.stdout, "stdout"), existingFile: existingStdoutFile },
    stderr,
    prompt: (question) => prompt(question, { read, setRaw, write: stderr.write }),
    locations,
    interrupted,
  };
}

function listenForSignals(): AbortSignal {
  const controller = new AbortController();
  Deno.addSignalListener("SIGINT", () => controller.abort(EXIT.interrupted));
  Deno.addSignalListener(IS_WINDOWS ? "SIGBREAK" : "SIGTERM", () => controller.abort(EXIT.terminated));
  return controller.signal;
}

async function existingStdoutFile(): Promise<{ isStdin: boolean } | undefined> {
  const { fstatSync } = await import("node:fs");
  const [input, output] = [0, 1].map((descriptor) => {
    try {
      return fstatSync(descriptor);
    } catch {
      // A stream that cannot be examined, such as a console on Windows, is not a file.
      return undefined;
    }
  });
  if (!output?.isFile() || output.size === 0) return undefined;
  return { isStdin: output.ino > 0 && input?.ino === output.ino && input.dev === output.dev };
}

export function outputOf(
  stream: Pick<typeof Deno.stdout, "write" | "isTerminal">,
  name: "stdout" | "stderr",
): Output {
  // Deno buffers stdout, and may have written part of a write that it rejects. A retry would repeat that part.
  const write = (bytes: Uint8Array) =>
    name === "stdout" ? stream.write(bytes) : whenReady(() => stream.write(bytes));
  async function writeAll(bytes: Uint8Array): Promise<boolean> {
    try {
      while (bytes.length > 0) bytes = bytes.subarray(await write(bytes));
      return true;
    } catch (error) {
      if (error instanceof Deno.errors.BrokenPipe || error instanceof Deno.errors.ConnectionReset) {
        return false;
      }
      const hint = error instanceof Deno.errors.WouldBlock
        ? "The output is incomplete, because another program made it non-blocking. Redirect it to a file"
        : "Check where it is redirected to";
      throw streamFailure(`Cannot write to ${name}`, error, hint);
    }
  }
  const isTerminal = stream.isTerminal();
  // Writes are queued, so that two of them never interleave.
  let lastWrite = Promise.resolve(true);
  return {
    isTerminal,
    hasColour: isTerminal && !isColourOff(),
    columns: () => isTerminal ? terminalColumns() : Infinity,
    write: (text) => lastWrite = lastWrite.then((isOpen) => isOpen && writeAll(encoder.encode(text))),
  };
}

/** `Deno.noColor` takes any `FORCE_COLOR` for a yes. Reading these two variables needs no permission. */
function isColourOff(): boolean {
  return Boolean(Deno.env.get("NO_COLOR")) || /^(0|false)$/.test(Deno.env.get("FORCE_COLOR") ?? "");
}

function terminalColumns(): number {
  try {
    return Deno.consoleSize().columns || 80;
  } catch {
    // A terminal that nobody has sized, as in a container.
    return 80;
  }
}
