/** Turns the action's inputs into a run of `verify`. */
import { fileURLToPath } from "node:url";
import { resolveAddress } from "../lib/settings/address.ts";
import { LIBRARY_HINTS } from "../lib/settings/hints.ts";
import { HOSTED_URL, TOKEN_VARIABLE, URL_VARIABLE } from "../lib/settings/names.ts";
import { invalidArgument } from "../lib/support/errors.ts";
import { hostAndPort } from "../lib/support/url.ts";

/** Deno's arguments, and the variables to add. `env` is the step's environment, with the inputs and the config. */
export function verifyCommand(env: Record<string, string>): { args: string[]; env: Record<string, string> } {
  const url = addressOf(env);
  return {
    args: [
      "run",
      "--quiet",
      "--no-prompt",
      `--config=${env.ACTION_CONFIG}`,
      "--frozen",
      "--node-modules-dir=none",
      `--allow-net=${hostAndPort(url)}`,
      `--allow-env=${TOKEN_VARIABLE},${URL_VARIABLE}`,
      // The program gives these three up once it has found the pins, before any third-party code loads.
      "--allow-read",
      "--allow-run=git",
      "--allow-sys=homedir",
      fileURLToPath(new URL("verify.ts", import.meta.url)),
      "--format=markdown",
      "--annotate",
      "--",
      ...pathsOf(env),
    ],
    env: { [TOKEN_VARIABLE]: tokenOf(env), [URL_VARIABLE]: url.href },
  };
}

function addressOf({ INPUT_URL: url, [URL_VARIABLE]: jobUrl }: Record<string, string>): URL {
  // In both cases, continuing could send a self-hosted record's token to the hosted service.
  if (!url) {
    throw invalidArgument(
      "The url input is empty",
      "Give your record's address, or leave url out for the hosted service",
    );
  }
  if (url === HOSTED_URL && jobUrl && jobUrl !== url) {
    throw invalidArgument(
      `${URL_VARIABLE} is set, but the url input is not`,
      "Give the address as the url input",
    );
  }
  return resolveAddress({ url }, { ...LIBRARY_HINTS, plainHttp: "Use https" });
}

function tokenOf({ INPUT_TOKEN: token }: Record<string, string>): string {
  if (token) return token;
  throw invalidArgument(
    "The token input is empty",
    "Check the secret's name. A pull request from a fork gets no secrets",
  );
}

function pathsOf({ INPUT_FILES: files = "" }: Record<string, string>): string[] {
  const lines = files.split("\n").map((line) => line.trim()).filter(Boolean);
  if (lines.length > 0) return lines;
  throw invalidArgument(
    "The files input is empty",
    "Name a folder or a pin file, or leave files out to check the whole repository",
  );
}
