/** What a command is, and what it runs with. */
import * as z from "zod";
import type { Client } from "../../client/client.ts";
import type { Endpoint } from "../../client/endpoint.ts";
import { type ClientOptions, retriesSchema } from "../../client/settings.ts";
import type { CommandLine } from "../../startup/command_line.ts";
import type { PreparedRun } from "../../startup/prepare.ts";
import { type DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { TIMEOUT_SECONDS } from "../../support/limits.ts";
import { describeSchema, type FieldSchema } from "../../schemas/validation.ts";
import type { Io } from "./io.ts";

export interface Command<Args = unknown> {
  summary: string;
  /** What `--help` adds to the summary. */
  details: string;
  /** Each is what follows the command's name. */
  examples: string[];
  /** What exit code 3 means, for a command that has it. */
  stopsWhen?: string;
  /** It never uses the default address. */
  needsAddress?: boolean;
  /** For a command that does not use the usual ones. */
  exitCodes?: [code: string, meaning: string][];
  flags: z.ZodType<Args>;
  /** The key of `flags` that takes the positional arguments. */
  operand?: string;
  /** The key that takes them instead when a flag is given. */
  operandWith?: { flag: string; operand: string };
  run(args: Args, context: Context): Promise<number>;
  /** Called after any failure is reported, even one of the command line itself, whose flags are then unchecked. */
  onFailure?(error: DecisionscopeError, given: { io: Io; line: CommandLine }): Promise<void>;
}

export interface Context {
  io: Io;
  globals: z.output<typeof globalFlags>;
  /** What was read before confinement. */
  prepared: PreparedRun;
  options: ClientOptions;
  /** These two check the settings when first called, so call them after the input is checked. */
  endpoint(): Endpoint;
  client(): Client;
  allCommands(): Promise<Record<string, Command>>;
}

/** Infers the type of the handler's arguments from the flags. */
export function defineCommand<Args>(command: Command<Args> & { operand?: keyof Args }): Command<Args> {
  return command;
}

export function booleanFlag(description: string) {
  return z.boolean().default(false).describe(description);
}

export function secondsFlag({ min, max }: { min: number; max: number }, description: string) {
  return z.number().min(min).max(max).meta({ placeholder: "SECONDS", description });
}

export function pathFlag(description: string) {
  return z.string().min(1, "is empty").meta({ placeholder: "FILE", description });
}

/** A `PATH` may also be a folder. */
export function pathOperands(placeholder: "FILE" | "PATH", description: string) {
  return z.array(pathFlag(description)).default([]).meta({ placeholder });
}

export function isPath({ placeholder }: FieldSchema): boolean {
  return placeholder === "FILE" || placeholder === "PATH";
}

/** `--json` is short for `--format json`. */
export function chosenFormat<Format extends string>(
  { format, json }: { format?: Format; json: boolean },
): Format | "json" | "text" {
  if (!json) return format ?? "text";
  if (format === undefined || format === "json") return "json";
  throw invalidArgument(`--json and --format ${format} ask for different formats`, "Give only one of them");
}

/** These work before or after any command. */
export const globalFlags = z.object({
  timeout: secondsFlag(TIMEOUT_SECONDS, "The time limit of one call, with its retries.").default(
    TIMEOUT_SECONDS.default,
  ),
  retries: retriesSchema,
  "allow-http": booleanFlag("Allow plain http to other machines. The token is sent unencrypted."),
  demo: booleanFlag("Answer from built-in sample decisions, with no token and no network."),
  help: booleanFlag("Show help."),
});

export const versionFlag = z.object({ version: booleanFlag("Print the version. It works only alone.") });

export function flagsOf({ flags, operand }: Pick<Command, "flags" | "operand">): Record<string, FieldSchema> {
  return flagFields(describeSchema(flags), operand);
}

/** The fields that can be given as flags. Positional files cannot, so that there is one way to name them. */
export function flagFields({ properties = {} }: FieldSchema, operand?: string): Record<string, FieldSchema> {
  return Object.fromEntries(
    Object.entries(properties).filter(([name, field]) =>
      !isPath(field) || (name !== operand && field.type !== "array")
    ),
  );
}
