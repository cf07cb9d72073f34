/** Runs one command line, and returns its exit code. Only the entry points end the process. */
import type { ClientOptions } from "../client/settings.ts";
import { namedFiles } from "../startup/named_files.ts";
import { untilAborted, within } from "../support/abort.ts";
import { asFailure, type DecisionscopeError, type ErrorCode } from "../support/errors.ts";
import { escapeControls } from "../support/text.ts";
import { parseCommandLine, type Parsed } from "./arguments.ts";
import { allCommands, COMMANDS } from "./command_table.ts";
import { EXIT } from "./context/command.ts";
import { LazyConnection } from "./context/connection.ts";
import type { Io, Output } from "./context/io.ts";
import { PRODUCT } from "./context/product.ts";

const EXIT_BY_CODE: Partial<Record<ErrorCode, number>> = {
  invalid_argument: EXIT.usage,
  hold: EXIT.doNotProceed,
};

const SHUTDOWN_MS = 2000;
const DEMO_NOTICE = "Demo: these are sample decisions, not your record\n";

/** `baseOptions` replace the environment variables, for a caller that brings its own record. */
export async function main(argv: string[], io: Io, baseOptions: ClientOptions = {}): Promise<number> {
  try {
    const isBare = argv.length === 0;
    if (isBare && io.stdin.isTerminal) return await printHelp(io.stderr).then(() => EXIT.usage);
    const parsed = await parseCommandLine(isBare ? ["mcp"] : argv);
    if (parsed.action === "run") return await runCommand(parsed, { io, isBare, baseOptions });
    if (parsed.action === "version") return await io.stdout.write(`${PRODUCT.version}\n`).then(() => EXIT.ok);
    // A host that runs a hook with --help must not take that for a go-ahead.
    const isFromHost = parsed.name === "hook" && !io.stdin.isTerminal;
    await printHelp(isFromHost ? io.stderr : io.stdout, parsed.name);
    return isFromHost || parsed.isMistake ? EXIT.usage : EXIT.ok;
  } catch (error) {
    const failure = asFailure(error);
    // If a stream is what failed, only the exit code can say so.
    await reportFailure(failure, { argv, io }).catch(() => {});
    return EXIT_BY_CODE[failure.code] ?? EXIT.failed;
  }
}

async function reportFailure(
  failure: DecisionscopeError,
  { argv, io }: { argv: string[]; io: Io },
): Promise<void> {
  const { code, message, hint } = failure;
  await io.stderr.write(escapeControls(`${code === "hold" ? "Hold" : "Error"}: ${message}\n${hint}\n`));
  const { command = "", values } = namedFiles(argv);
  if (Object.hasOwn(COMMANDS, command)) {
    await (await COMMANDS[command]()).default.onFailure?.(failure, { io, values });
  }
}

async function runCommand(
  { command, args, globals }: Extract<Parsed, { action: "run" }>,
  { io, isBare, baseOptions }: { io: Io; isBare: boolean; baseOptions: ClientOptions },
): Promise<number> {
  const { token, url, fetch } = globals.demo
    ? (await import("../testing/demo.ts")).createDemoRecord()
    : baseOptions;
  const { retries, "allow-http": allowHttp } = globals;
  const options = { token, url, fetch, retries, allowHttp, timeoutMs: Math.round(globals.timeout * 1000) };

  const connection = new LazyConnection(options, io, globals.demo ? DEMO_NOTICE : undefined);
  const { endpoint, client } = connection;

  const running = command.run(args, { io, globals, isBare, options, endpoint, client, allCommands });
  try {
    return await untilAborted(running, io.interrupted);
  } catch (error) {
    if (!io.interrupted?.aborted) throw error;
    // Closing the connection ends the command's calls and waits. The command may still have a write to finish.
    const [, exitCode] = await Promise.all([
      connection.close(),
      within(SHUTDOWN_MS, running.catch(() => {})),
    ]);
    if (exitCode === undefined) await command.onFailure?.(asFailure(error), { io, values: Object(args) });
    return io.interrupted.reason;
  } finally {
    await connection.close();
  }
}

async function printHelp(output: Output, name?: string): Promise<void> {
  const { help } = await import("./help.ts");
  await output.write(help(await allCommands(), { name, columns: output.columns() }));
}
