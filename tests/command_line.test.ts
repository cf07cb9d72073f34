import assert from "node:assert/strict";
import { allCommands } from "../lib/cli/command_table.ts";
import { flagsOf, globalFlags } from "../lib/cli/context/command.ts";
import { createTestRecord } from "../lib/testing/mod.ts";
import { createClient, DecisionscopeError } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { exits, fails } from "./support/process.ts";
import { found, TOKEN } from "./support/samples.ts";
import { answer, never, scripted } from "./support/scripted.ts";

const noToken = { record: { token: "" } };

Deno.test("a usage error names the argument at fault, before the token is looked at", async () => {
  const mistakes = [
    [["whoamy"], /"whoamy"\nDid you mean whoami/],
    [["help", "verfy"], /Did you mean verify/],
    [["query"], /Did you mean query_decision/],
    [["constructor"], /Unknown command/],
    [["--demo"], /No command/],
    [["ask"], /needs a question/],
    [["ask", " "], /question is empty/],
    [["ask", "are", "we"], /quotes/],
    [["ask", "q", "--question", "r"], /does not take the argument "q"/],
    [["ask", "q", "--onwer", "x"], /"--onwer" for ask\nDid you mean --owner/],
    [["ask", "q", "--since", "0_"], /"--since" for ask/],
    [["ask", "q", "--owner"], /--owner needs a value/],
    [["ask", "q", "--owner", "--json"], /--owner needs a value/],
    [["ask", "q", "--owner", "-h"], /--owner needs a value/],
    [["ask", "q", "--owner", ""], /--owner is empty/],
    [["ask", "q", "--owner", "a", "--owner", "b"], /--owner was given twice/],
    [["ask", "q", "--json=false"], /--json takes no value/],
    [["ask", "q", "--demo=-x"], /--demo takes no value/],
    [["ask", "q", "--__proto__"], /Unknown option/],
    [["ask", "- should we ship?"], /Put -- before/],
    [["ask", "x".repeat(10_001)], /10,000 characters/],
    [["verify", "-v"], /-v cannot be combined/],
    [["--version", "verify"], /--version cannot be combined/],
    [["verify", "-help"], /"-help"/],
    [["verify", "--files", "a"], /Unknown option "--files"/],
    [["verify", "--json", "--format", "markdown"], /different formats/],
    [["verify", "--concurrency", "65"], /1 to 64, got 65/],
    [["verify", ""], /is empty/],
    [["verify", TOKEN], /\[redacted\]/],
    [["pin", "q", "--accept-all"], /only with --refresh/],
    [["pin", "--refresh", "--expect", "x"], /no question, filter or --expect/],
    [["pin", "q", "--file", "a", "b"], /one file at a time, with --file/],
    [["pin", "--refresh", "--files", "a"], /Unknown option "--files"/],
    [["pin", "decisions.lock"], /looks like a pin file/],
    [["Are we shipping?"], /Did you mean ask/],
    [["list", "--since", "7d"], /The options are .*--after/],
    [["mirror"], /needs a file/],
    [["drain", "--after", "7d", "--resume"], /--after and --resume/],
    [["drain", "--after", "7d", "--since", "now"], /"now" cannot be combined/],
    [["--owner", "x", "ask", "q"], /go after its name/],
    [["completions", "cmd"], /bash, zsh, fish, powershell/],
    [["--token", TOKEN, "whoami"], /"--token"/],
    [[`--token=${TOKEN}`, "whoami"], /"--token"/],
    [["whoami", TOKEN], /\[redacted\]/],
    [["whoami", "--timeout", "0"], /--timeout.*3600, got 0/],
    [["whoami", "--timeout", "3601"], /got 3601/],
    [["whoami", "--timeout", "5s"], /"5s"/],
    [["whoami", "--retries", "-1"], /got -1/],
    [["list_decision_changes", "--limit", "0x10"], /"0x10"/],
    [["list_decision_changes", "--since="], /--since is empty/],
    [["pin"], /needs a question, or --refresh/],
    [["pin", "--question", "q", "--refresh"], /no question/],
    [["drain", "--status", "dropped,"], /got ""/],
    [["drain", "--resume", "--since", "0_"], /--since and --resume/],
    [["watch", "--interval", "0.05"], /0.1 to 3600/],
    [["completions", "tcsh"], /bash, zsh, fish.*\nName the shell/],
    [["\x1b[2J"], /\\u001b/],
  ];
  for (const [args, says] of mistakes) {
    assert.ok(!fails(await runInProcess(args, noToken), 2, says).stderr.includes(TOKEN));
  }
});

Deno.test("flags work in any place and form, and text stays text", async () => {
  const record = scripted((request) => answer(request, found));
  const lines = [
    [["--timeout", "5", "--retries=0", "query_decision", "007", "--owner=-x", "--area", "1e3"], {
      question: "007",
      owner: "-x",
      area: "1e3",
    }],
    [["query_decision", "--question", "a=b", "--allow-http"], { question: "a=b" }],
    [["query_decision", "--", "--help"], { question: "--help" }],
  ];
  for (const [args, sent] of lines) {
    assert.equal(
      exits(await runInProcess(args, { record }), 0).stdout,
      `${JSON.stringify(found, null, 2)}\n`,
    );
    assert.deepEqual(record.seen.at(-1).params.arguments, sent);
  }
});

Deno.test("each command's help is enough on its own, and fits the terminal", async () => {
  const overview = exits(await runInProcess(["--help"], noToken), 0).stdout;
  for (const [name, command] of Object.entries(await allCommands())) {
    assert.match(overview, new RegExp(`^  ${name} `, "m"));
    const { stdout } = exits(
      await runInProcess(["-h", name], { ...noToken, terminals: ["stdin", "stdout"], columns: 60 }),
      0,
    );
    const parts = [
      ...Object.keys({ ...flagsOf(command), ...flagsOf({ flags: globalFlags }) }).map((flag) => `--${flag}`),
      "Examples:",
      "RITHMO_MCP_TOKEN",
      "Exit codes:",
    ];
    for (const part of parts) assert.ok(stdout.includes(part), `${name} lacks ${part}`);
    for (const line of stdout.split("\n")) {
      assert.ok(line.length <= 60 || line.startsWith("  decisionscope"), line);
    }
  }
});

Deno.test("help is a command too, and shows each form of a command", async () => {
  const printed = async (...args) => exits(await runInProcess(args, noToken), 0).stdout;
  assert.equal(await printed("help"), await printed("--help"));
  assert.equal(await printed("help", "pin"), await printed("pin", "--help"));
  assert.match(
    await printed("help", "pin"),
    /pin \[QUESTION\] \[options\]\n.*pin --refresh \[\w+\.\.\.\] \[options\]/,
  );
  assert.match(await printed("help", "hook"), /Usage/);
});

Deno.test("a command that needs stdin and finds a terminal shows how to redirect it", async () => {
  const scene = { record: createTestRecord(), terminals: ["stdin"] };
  for (
    const args of [["drain", "--resume"], ["watch", "--resume"], ["mcp"]]
  ) {
    fails(await runInProcess(args, scene), 2, /stdin, which is a terminal\n.*< /);
  }
  fails(
    await runInProcess([], scene),
    2,
    /^Ask:\n {2}ask[^]*^Gate:[^]*^Follow:[^]*^Agents:\n {2}hook[^]*^Set up:/m,
  );
});

Deno.test("--demo says that it is one, and leaves the configured record alone", async () => {
  const record = scripted(() => assert.fail("a request was sent"));
  const { stdout, stderr } = exits(
    await runInProcess(["ask", "Are we shipping offline mode?", "--demo"], { record }),
    0,
  );
  assert.equal(stdout, "Do not ship offline mode this year.\n");
  assert.match(stderr, /sample decisions/);
});

Deno.test("a bug in the program exits 1", async () => {
  const scene = { record: createTestRecord(), stdin: null };
  assert.match(exits(await runInProcess(["verify"], scene), 1).stderr, /unexpected failure.*\n.*bug/);
});

Deno.test("an error's message and hint reach the terminal with no control character", async () => {
  const error = new DecisionscopeError("network", "a\x1b[2Jb", { hint: "c\x07\u202ed" });
  const { stderr } = await runInProcess(["whoami"], { record: scripted(() => Promise.reject(error)) });
  assert.equal(stderr, "Error: a\\u001b[2Jb\nc\\u0007\\u202ed\n");
});

Deno.test("help beside a file to verify is shown, but does not pass the gate", async () => {
  assert.match(exits(await runInProcess(["verify", "decisions.lock", "-h"], noToken), 2).stdout, /Usage:/);
});

Deno.test("a hint names a flag on the command line, and an option in the library", async () => {
  const settings = { token: "rmcp_x", url: "https://record.test/api/mcp", fetch: never };
  const cases = [
    [{ token: "" }, /--demo/, /mcp:read$/],
    [{ url: "http://record.test/api/mcp" }, /--allow-http/, /allowHttp$/],
    [{}, /--timeout/, /timeoutMs$/],
  ];
  for (const [wrong, flag, option] of cases) {
    const record = { ...settings, ...wrong };
    fails(await runInProcess(["whoami", "--timeout", "0.01"], { record }), 1, flag);
    await assert.rejects(async () => await createClient({ ...record, timeoutMs: 10 }).whoami(), {
      hint: option,
    });
  }
});
