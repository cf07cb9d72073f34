/** The npm package, installed outside the checkout with install scripts off, and run with no Deno on the PATH. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { installPackage, replaceWithProbe } from "../../scripts/release/npm_install.ts";
import { NOTICES_FILE } from "../../scripts/release/notices.ts";
import { NPM_TARBALL } from "../../scripts/release/targets.ts";
import { emptyFolder, ROOT, run as runTool } from "../../scripts/shell.ts";
import { blocksUnder, page } from "../support/docs.ts";
import { folderWith } from "../support/folder.ts";
import { launcherCases, socksProxyCase } from "../support/launcher_cases.ts";
import {
  exits,
  fails,
  homeAt,
  officialClient,
  run,
  scratch,
  spawn,
  textOf,
  until,
} from "../support/process.ts";
import { pinOf, toLines } from "../support/samples.ts";
import { sdkServer, serveRecord } from "../support/servers.ts";

const TARBALL = join(ROOT, "dist", NPM_TARBALL);

/** A folder for the PATH that has these programs and no others. */
async function pathWith(folder, ...names) {
  const bin = await emptyFolder(join(folder, "path"));
  for (const name of names) {
    await Deno.symlink((await runTool(["sh", "-c", `command -v ${name}`])).trim(), join(bin, name));
  }
  return bin;
}

async function install(prefix, ...others) {
  const installed = await installPackage(TARBALL, prefix);
  return {
    ...installed,
    program: ["env", `PATH=${await pathWith(prefix, "node", ...others)}`, installed.command],
  };
}

Deno.test("the launcher, through the package", (t) =>
  launcherCases(t, async (folder, probe) => {
    const installed = await install(folder, "git");
    if (probe) await replaceWithProbe(installed);
    return installed.program;
  }));

Deno.test("the manual's install works in a clone, with only Node", async () => {
  using folder = scratch();
  const cwd = join(folder.path, "clone");
  await runTool(["git", "clone", "--quiet", ROOT, cwd]);
  const [script] = blocksUnder("docs/install.md", "With npm");
  assert.ok(page("README.md").includes(script), "The README has other commands");
  const bin = await pathWith(folder.path, "node", "npm", "npx", "sh");
  // In the scratch home, npm keeps its settings and its cache.
  const npmSetting = async (name) => (await runTool(["npm", "config", "get", name])).trim();
  const env = {
    PATH: bin,
    ...homeAt(folder.path),
    npm_config_userconfig: await npmSetting("userconfig"),
    npm_config_cache: await npmSetting("cache"),
  };
  const check = "command -v decisionscope; decisionscope --demo whoami";
  const printed = await runTool(["sh", "-ec", `${script} ${check}`], { cwd, env });
  assert.ok(
    printed.includes(`${folder.path}/.local/bin/decisionscope`) && printed.includes("org_demo"),
    printed,
  );
});

Deno.test("a SOCKS proxy is no outage, and the hint has no flag of Deno's", async () => {
  using folder = scratch();
  await socksProxyCase((await install(folder.path)).program);
});

/** How each manager adds the package to a project, and starts its command. */
const MANAGERS = {
  pnpm: { version: /^12\./, add: ["add", TARBALL], start: ["exec"] },
  yarn: { version: /^4\./, add: ["add", `@decisionscope/cli@file:${TARBALL}`], start: ["run"] },
};

for (const [manager, { version, add, start }] of Object.entries(MANAGERS)) {
  Deno.test(`${manager} installs it with its default settings, and runs it`, async () => {
    using project = folderWith({ "package.json": "{}", "yarn.lock": "" });
    using home = scratch();
    const env = {
      HOME: home.path,
      YARN_NPM_REGISTRY_SERVER: (await runTool(["npm", "config", "get", "registry"])).trim(),
      NODE_EXTRA_CA_CERTS: Deno.env.get("NODE_EXTRA_CA_CERTS") ?? "",
    };
    const options = { program: [manager], cwd: project.path, env };
    assert.match(exits(await run(["--version"], options), 0).stdout, version);
    exits(await run(add, options), 0);

    using record = serveRecord(createTestRecord());
    const command = (...args) =>
      run([...start, "decisionscope", ...args], { ...options, env: { ...env, ...record.env } });
    exits(await command("pin", "dark mode", "--file", "decisions.lock"), 0);
    assert.match(exits(await command("verify", "decisions.lock"), 0).stdout, /stands/);
    exits(await command("ask", "Zebra?"), 3);
  });
}

Deno.test("one install", async (t) => {
  using prefix = scratch();
  const { program, command, folder: installedAt } = await install(prefix.path);
  using record = serveRecord(createTestRecord());

  await t.step("serves two records, with only the address changed", async () => {
    using other = sdkServer();
    using first = serveRecord(createTestRecord({ token: other.token }));
    for (const [{ url }, says] of [[first, /org_demo/], [other, /org_acme/]]) {
      const env = { RITHMO_MCP_TOKEN: other.token, RITHMO_MCP_URL: url };
      assert.match(exits(await run(["whoami"], { program, env }), 0).stdout, says);
    }
  });

  await t.step("starts for a user who has no account, no home folder and no PATH", async () => {
    await Deno.chmod(prefix.path, 0o755);
    const stranger = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups", "env", "-i"];
    // The Node on the PATH may be in root's home folder.
    const node = join(prefix.path, "node");
    await Deno.copyFile(join(prefix.path, "path/node"), node);
    for (const home of [[], ["HOME="], ["HOME=/nonexistent"]]) {
      const options = { program: [...stranger, ...home, node, command], cwd: prefix.path };
      const { stdout, stderr } = exits(await run(["--demo", "whoami"], options), 0);
      assert.match(stdout, /org_demo/);
      assert.match(stderr, /^Demo: .*\n$/);
    }
  });

  await t.step("has the notices of its bundle, but not Deno's, which it does not contain", async () => {
    const notices = await Deno.readTextFile(join(installedAt, NOTICES_FILE));
    assert.match(notices, /^zod \d/m);
    assert.doesNotMatch(notices, /the Deno authors/);
  });

  await t.step("ignores NODE_OPTIONS and the project that it runs in, and leaves nothing there", async () => {
    using project = folderWith({ "deno.json": "{", "package.json": "{" });
    const hook = join(prefix.path, "hook.cjs");
    await Deno.writeTextFile(hook, "if (globalThis.Deno) throw new Error('The hook ran in Deno');");
    exits(await run(["whoami"], { program, env: { ...record.env, NODE_OPTIONS: `--require ${hook}` } }), 0);
    assert.equal(exits(await run(["whoami"], { program, env: record.env, cwd: project.path }), 0).stderr, "");
    assert.deepEqual(project.names(), ["deno.json", "package.json"]);
  });

  await t.step(
    "has the terminal: for the review, for Ctrl-C, and for colour unless it is turned off",
    async () => {
      const pins = [pinOf("dark mode", "Old."), pinOf("offline", "Old.")];
      using folder = folderWith({ d: toLines(pins) });
      const options = { program: ["tmux", "-f", "/dev/null", "-S", folder.at("socket")], cwd: folder.path };
      const tmux = async (...args) => exits(await run(args, { ...options, env: record.env }), 0).stdout;
      const shows = (text) => until(async () => (await tmux("capture-pane", "-p")).includes(text));
      const script = `trap : INT
      for setting in FORCE_COLOR=1 FORCE_COLOR=0 NO_COLOR=1 "NO_COLOR=1 FORCE_COLOR=1"; do
        env $setting "$@" doctor
      done
      "$@" pin --refresh --file d; echo "exit $?."; read _`;
      await tmux("new-session", "-d", "-x", "100", "-y", "150", "sh", "-c", script, "sh", ...program);
      try {
        await shows("(1/2) Accept?");
        const firstRows = (await tmux("capture-pane", "-pe")).match(/^.*address.*$/gm);
        assert.deepEqual(firstRows.map((row) => row.includes("\x1b")), [true, false, false, false]);
        await tmux("send-keys", "y", "Enter");
        await shows("(2/2) Accept?");
        await tmux("send-keys", "C-c");
        await shows("exit 130.");
      } finally {
        await tmux("kill-server");
      }
      assert.match(folder.read("d"), /^.*Ship dark mode.*\n.*"Old\.".*\n$/);
      const piped = await run(["doctor"], { program, env: { ...record.env, FORCE_COLOR: "1" } });
      assert.ok(!exits(piped, 0).stdout.includes("\x1b"));
    },
  );

  await t.step("starts through npx", async () => {
    await using mcp = await officialClient(["npx", "-y", `file:${TARBALL}`, "mcp"], record.env, {
      cwd: prefix.path,
    });
    assert.equal((await mcp.call("whoami", {})).structuredContent.org_id, "org_demo");
  });

  /** A failure exits 1, except that `hook` must exit 2. */
  async function failsToRun(says, env = {}) {
    fails(await run(["--demo", "ask", "hook"], { program, env }), 1, says);
    fails(await run(["--timeout", "5", "--demo", "hook"], { program, env }), 2, says);
  }

  await t.step("runs on Node 16", async () => {
    const oldNode = Deno.env.get("NODE_16");
    assert.match(await runTool([oldNode, "--version"]), /^v16\./);
    const stdin = JSON.stringify({
      hook_event_name: "PreToolUse",
      tool_name: "Bash",
      tool_input: { command: "ls" },
    });
    exits(await run(["hook"], { program: [oldNode, command], stdin }), 0);
    exits(await run(["--demo", "ask", "SSO"], { program: [oldNode, command] }), 3);
  });

  await t.step("says so if Deno is killed, or fails before the launcher runs", async () => {
    const launcher = join(installedAt, "bundle/launcher.js");
    await Deno.writeTextFile(launcher, "console.log(Deno.pid); setInterval(() => {}, 1000);");
    for (const [name, code] of [["verify", 137], ["hook", 2]]) {
      const child = spawn([name], { program });
      Deno.kill(parseInt(new TextDecoder().decode((await child.stdout.getReader().read()).value)), "SIGKILL");
      assert.match(await textOf(child.stderr), /Deno was stopped by SIGKILL/);
      assert.equal((await child.status).code, code);
      await child.stdin.close();
    }
    await Deno.writeTextFile(launcher, "Deno.exit(70);");
    fails(await run(["hook"], { program }), 2, /exit code 70/);
  });

  await t.step("says so if Deno cannot run here, or was left out", async () => {
    const builds = join(installedAt, "node_modules/@deno");
    for (const { name } of Deno.readDirSync(builds)) await Deno.chmod(join(builds, name, "deno"), 0o644);
    await failsToRun(/Cannot start Deno.*EACCES[^]*glibc/);
    await Deno.remove(builds, { recursive: true });
    await failsToRun(/Cannot start Deno[^]*--include=optional/);
  });
});
