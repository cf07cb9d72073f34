#!/usr/bin/env node
// The npm package's command, which starts the launcher on Deno. It must run on whichever Node a project selects, or
// the hook would lock that project's agent out.
// deno-lint-ignore-file no-process-global
const args = process.argv.slice(2);
const isWindows = process.platform === "win32";
// Only the global flags may come before the command's name.
const command = args.find((arg, index) => arg[0] !== "-" && !/^--(timeout|retries)$/.test(args[index - 1]));

/** A coding agent runs its tool unless `hook` exits 2, with text on stderr. */
function fail(message, code = 1) {
  console.error(`Error: ${message}`);
  process.exitCode = command === "hook" ? 2 : code;
}

function findDeno() {
  const target = `${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
  return require.resolve(`@deno/${target}/deno${isWindows ? ".exe" : ""}`);
}

function hasHome() {
  try {
    return Boolean(process.env.HOME || require("node:os").userInfo().homedir);
  } catch {
    // The user has no account, as is common in a container.
    return false;
  }
}

/**
 * Deno does not start unless it can name a cache folder, but it can do without writing to one. A folder in /tmp
 * would let another user put code in the cache.
 */
function cacheWithoutHome() {
  return process.env.XDG_CACHE_HOME || hasHome() ? {} : { XDG_CACHE_HOME: require("node:os").devNull };
}

function failToStart(error) {
  fail(
    `Cannot start Deno on ${process.platform}-${process.arch}: ${error.message.split("\n")[0]}\n` +
      "Install @decisionscope/cli again with --include=optional. Deno is built for Linux with glibc (not Alpine), " +
      "macOS and Windows, on x64 and arm64",
  );
}

function start() {
  const { spawn } = require("node:child_process");
  const { constants } = require("node:os");
  const { denoFlags } = require("./package.json");
  const deno = spawn(findDeno(), ["run", ...denoFlags, require.resolve("./bundle/launcher.js"), ...args], {
    // The launcher exits when the channel closes. On Windows, Node's children always end with it.
    stdio: ["inherit", "inherit", "inherit", isWindows ? "ignore" : "ipc"],
    env: {
      ...process.env,
      ...cacheWithoutHome(),
      // Deno looks for git as it starts, and fails if there is no PATH at all.
      PATH: process.env.PATH || "/usr/bin:/bin",
      NODE_OPTIONS: undefined,
      DENO_NO_PACKAGE_JSON: "1",
      DENO_NO_UPDATE_CHECK: "1",
    },
  });

  // A Windows console sends its signals to both processes, and passing one on would kill Deno outright.
  if (isWindows) ["SIGINT", "SIGBREAK"].forEach((signal) => process.on(signal, () => {}));
  else {["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"].forEach((signal) =>
      process.on(signal, () => deno.kill(signal))
    );}

  deno.on("error", failToStart);
  deno.on("exit", (code, signal) => {
    if (signal) fail(`Deno was stopped by ${signal}`, 128 + constants.signals[signal]);
    else if (command === "hook" && code !== 0 && code !== 2) fail(`Deno stopped with exit code ${code}`);
    else process.exitCode = code;
  });
}

try {
  start();
} catch (error) {
  failToStart(error);
}
