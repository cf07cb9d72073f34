/** Runs one command line, and returns its exit code. Only the entry points end the process. */
import type { ClientOptions } from "../client/settings.ts";
import type { CommandLine } from "../startup/command_line.ts";
import { needsOf } from "../startup/needs.ts";
import type { PreparedRun } from "../startup/prepare.ts";
import { untilAborted, within } from "../support/abort.ts";
import { asFailure, type DecisionscopeError, type ErrorCode } from "../support/errors.ts";
import { EXIT } from "../support/exit_codes.ts";
import { escapeControls } from "../support/text.ts";
import { checkCommandLine, type Request } from "./arguments.ts";
import { allCommands, COMMANDS } from "./command_table.ts";
import { LazyConnection } from "./context/connection.ts";
import type { Io, Output } from "./context/io.ts";
import { PRODUCT } from "./context/product.ts";
import { writeMessage } from "./render/layout.ts";

const EXIT_BY_CODE: Partial<Record<ErrorCode, number>> = {
  invalid_argument: EXIT.usage,
  hold: EXIT.doNotProceed,
};

const SHUTDOWN_MS = 2000;
const DEMO_NOTICE = "Demo: these are sample decisions, not your record\n";

/** `baseOptions` replace the environment variables, for a caller that brings its own record. */
export async function main(prepared: PreparedRun, io: Io, baseOptions: ClientOptions = {}): Promise<number> {
  const { line } = prepared;
  try {
    const isBare = line.command === undefined && line.flags.length === 0;
    if (isBare && io.stdin.isTerminal) return await printHelp(io.stderr).then(() => EXIT.usage);
    const request = await checkCommandLine(isBare ? { ...line, command: "mcp" } : line);
    if (request.action === "run") return await runCommand(request, { io, prepared, baseOptions });
    if (request.action === "version") {
      return await io.stdout.write(`${PRODUCT.version}\n`).then(() => EXIT.ok);
    }
    // A host that runs a hook with --help must not take that for a go-ahead.
    const isFromHost = needsOf(line).isHook && !io.stdin.isTerminal;
    await printHelp(isFromHost ? io.stderr : io.stdout, request.name);
    return isFromHost || request.isMistake ? EXIT.usage : EXIT.ok;
  } catch (error) {
    const failure = asFailure(error);
    // If a stream is what failed, only the exit code can say so.
    await reportFailure(failure, { line, io }).catch(() => {});
    return EXIT_BY_CODE[failure.code] ?? EXIT.failed;
  }
}

async function reportFailure(
  failure: DecisionscopeError,
  { line, io }: { line: CommandLine; io: Io },
): Promise<void> {
  const { code, message, hint } = failure;
  await writeMessage(
    io.stderr,
    escapeControls(`${code === "hold" ? "Hold" : "Error"}: ${message}\n${hint}\n`),
  );
  const { command = "" } = line;
  if (Object.hasOwn(COMMANDS, command)) {
    await (await COMMANDS[command]()).default.onFailure?.(failure, { io, line });
  }
}

async function runCommand(
  { command, args, globals }: Extract<Request, { action: "run" }>,
  { io, prepared, baseOptions }: { io: Io; prepared: PreparedRun; baseOptions: ClientOptions },
): Promise<number> {
  const { token, url, fetch } = globals.demo
    ? (await import("../testing/demo.ts")).createDemoRecord()
    : baseOptions;
  const { retries, "allow-http": allowHttp } = globals;
  const options = { token, url, fetch, retries, allowHttp, timeoutMs: Math.round(globals.timeout * 1000) };

  const connection = new LazyConnection(options, io, globals.demo ? DEMO_NOTICE : undefined);
  const { endpoint, client } = connection;

  const running = command.run(args, { io, globals, prepared, options, endpoint, client, allCommands });
  try {
    return await untilAborted(running, io.interrupted);
  } catch (error) {
    if (!io.interrupted?.aborted) throw error;
    // Closing the connection ends the command's calls and waits. The command may still have a write to finish.
    const [, exitCode] = await Promise.all([
      connection.close(),
      within(SHUTDOWN_MS, running.catch(() => {})),
    ]);
    if (exitCode === undefined) await command.onFailure?.(asFailure(error), { io, line: prepared.line });
    return io.interrupted.reason;
  } finally {
    await connection.close();
  }
}

async function printHelp(output: Output, name?: string): Promise<void> {
  const { help } = await import("./help.ts");
  await output.write(help(await allCommands(), { name, columns: output.columns() }));
}
