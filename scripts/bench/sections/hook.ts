/** What a coding agent waits for before each tool call, in a repository of twelve services. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { edited, standingPins, writePins } from "../../load/pin_files.ts";
import { type Program, redirected } from "../../load/processes.ts";
import { rounded, seconds } from "../../load/report.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";

const PINS = 5;

export async function hook(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench, { latencyMs: 50 });
  // Only the edited service's pins stand, so asking for any other would block the edit.
  for (let service = 0; service < 12; service++) {
    const pins = standingPins(PINS, `service ${service}`);
    await writePins(
      join(bench.home, `services/${service}/decisions.lock`),
      service === 7 ? pins : pins.map(edited),
    );
  }

  function before(tool_name: string, tool_input: object): Program {
    const from = join(bench.home, `${tool_name}.json`);
    Deno.writeTextFileSync(
      from,
      JSON.stringify({ hook_event_name: "PreToolUse", cwd: bench.home, tool_name, tool_input }),
    );
    return redirected(site.ours("hook", "services/*/decisions.lock", "--guard", "git push|deploy"), { from });
  }
  // The pins are there to be found: a guarded command is blocked by them.
  assert.match((await site.run(before("Bash", { command: "git push" }), 2)).stderr, /service 0/);

  const subjects: [Program, RegExp][] = [
    [redirected(site.ours("--version"), { from: "/dev/null" }), /\d+\.\d+\.\d+/],
    [before("Bash", { command: "git status" }), /^$/],
    [before("Edit", { file_path: join(bench.home, "services/7/main.ts") }), /^$/],
  ];
  const [version, command, edit] = await inTurns(subjects, 31, async ([program, output]) => {
    const { stdout, stderr, ms, requests } = await site.run(program);
    assert.match(stdout + stderr, output);
    return { ms, requests };
  });
  return [{
    measure: "`hook`, unguarded command",
    result: `${seconds(command.ms)}, ${command.requests} requests; \`--version\` takes ${
      seconds(version.ms)
    }`,
    guards: {
      "no request": command.requests === 0,
      "at most 1.25 times as long as --version": command.ms <= 1.25 * version.ms,
    },
  }, {
    measure: `\`hook\`, edit under ${PINS} pins`,
    result: `${seconds(edit.ms)}, ${rounded(edit.requests)} requests`,
    guards: { "a request for each of those pins, and whoami": edit.requests === PINS + 1 },
  }];
}
