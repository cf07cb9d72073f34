/** Runs one command line to its exit code. Only the entry points end the process. */
import { clientOf, openEndpoint } from "../client/client.ts";
import type { Endpoint } from "../client/endpoint.ts";
import type { ClientOptions } from "../client/settings.ts";
import { asFailure, type ErrorCode } from "../support/errors.ts";
import { escapeControls } from "../support/text.ts";
import { COMMANDS } from "./command_table.ts";
import { EXIT } from "./invocation.ts";
import type { Io } from "./io.ts";
import { type Globals, parse } from "./parse.ts";
import { PRODUCT } from "./product.ts";

const EXIT_BY_CODE: Partial<Record<ErrorCode, number>> = {
  invalid_argument: EXIT.usage,
  hold: EXIT.doNotProceed,
};

/** `baseOptions` stand in for the environment, for a caller that brings its own record. */
export async function main(argv: string[], io: Io, baseOptions: ClientOptions = {}): Promise<number> {
  try {
    return await dispatch(argv, io, baseOptions);
  } catch (error) {
    const { code, message, hint } = asFailure(error);
    const report = escapeControls(`${code === "hold" ? "Hold" : "Error"}: ${message}\n${hint}\n`);
    // If stderr is what failed, the exit code is all that is left to say so.
    await io.stderr.write(report).catch(() => {});
    return EXIT_BY_CODE[code] ?? EXIT.failed;
  }
}

async function dispatch(argv: string[], io: Io, baseOptions: ClientOptions): Promise<number> {
  const isBare = argv.length === 0;
  if (isBare && io.stdin.isTerminal) {
    await io.stderr.write(await helpText(io.stderr.columns()));
    return EXIT.usage;
  }
  const parsed = await parse(isBare ? ["mcp"] : argv);
  if (parsed.action !== "run") {
    const isHelp = parsed.action === "help";
    await io.stdout.write(isHelp ? await helpText(io.stdout.columns(), parsed.name) : `${PRODUCT.version}\n`);
    return EXIT.ok;
  }

  const { name, args, globals } = parsed;
  const isDemo = globals.demo === true;
  const options = { ...(isDemo ? await startDemo(io) : baseOptions), ...optionsOf(globals) };
  let opened: Endpoint | undefined;
  const endpoint = () => opened ??= openEndpoint(options, PRODUCT);
  const client = () => clientOf(endpoint());
  const { run } = await COMMANDS[name].load();
  try {
    return await run({ name, args: args as never, io, isDemo, isBare, options, endpoint, client });
  } finally {
    await opened?.close();
  }
}

async function helpText(columns: number, name?: string): Promise<string> {
  return (await import("./help.ts")).help({ name, columns });
}

async function startDemo(io: Io): Promise<ClientOptions> {
  await io.stderr.write("Demo: these are sample decisions, not your record\n");
  const { token, url, fetch } = (await import("../testing/mod.ts")).createTestRecord();
  return { token, url, fetch };
}

function optionsOf({ timeout, retries, "allow-http": allowHttp }: Globals): ClientOptions {
  return { timeoutMs: timeout && Math.round(timeout * 1000), retries, allowHttp };
}
