/** What a gate and a coding agent wait for in a large repository. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { checkAllStand, standingPins, writePins } from "../../load/pin_files.ts";
import { type Program, redirected } from "../../load/processes.ts";
import { rounded, seconds } from "../../load/report.ts";
import { run } from "../../shell.ts";
import { type Bench, inTurns, openSite, type Row } from "../bench.ts";

const [SERVICES, FILES_IN_A_SERVICE, IGNORED_FILES] = [200, 500, 50_000];

export async function repository(bench: Bench): Promise<Row[]> {
  const [large, small] = ["large", "small"].map((name) => join(bench.home, name));
  const pinFiles = await makeRepository(large, SERVICES);
  await writeFiles(join(large, "node_modules"), IGNORED_FILES);
  await makeRepository(small, 1);
  return [await verifyRow(bench, large, pinFiles), ...await hookRows(bench, large, small)];
}

async function verifyRow(bench: Bench, top: string, pinFiles: string[]): Promise<Row> {
  await using site = await openSite(bench);
  const [found, named] = await inTurns([[top], pinFiles], 11, async (operands) => {
    const finished = await site.run(site.ours("verify", ...operands));
    checkAllStand(finished, SERVICES);
    return { ms: finished.ms };
  });
  return {
    measure: "`verify .`, 100,000 files",
    result: `${seconds(found.ms)}; naming its 200 pin files takes ${seconds(named.ms)}`,
    guards: { "at most twice as long as naming them": found.ms <= 2 * named.ms },
  };
}

async function hookRows(bench: Bench, large: string, small: string): Promise<Row[]> {
  await using site = await openSite(bench);
  function hookFor(
    cwd: string,
    tool_name: string,
    tool_input: object,
    hook_event_name = "PreToolUse",
  ): Program {
    const from = Deno.makeTempFileSync({ dir: bench.home });
    Deno.writeTextFileSync(
      from,
      JSON.stringify({ hook_event_name, cwd, tool_name, tool_input }),
    );
    return redirected(site.ours("hook"), { from });
  }
  const subjects = [
    redirected(site.ours("--version"), { from: "/dev/null" }),
    hookFor(large, "Bash", { command: "git status" }),
    hookFor(large, "Bash", { command: "git status" }, "PostToolUse"),
    hookFor(large, "Bash", { command: "git push origin main" }),
    hookFor(large, "Bash", { command: "git push origin fix/trial" }),
    ...[large, small].map((top) => hookFor(top, "Edit", { file_path: "services/0/0/0.ts" })),
  ];
  const [version, unguarded, afterwards, guarded, ownBranch, edit, smallEdit] = await inTurns(
    subjects,
    21,
    async (program) => {
      const { stdout, stderr, ms, requests } = await site.run(program);
      assert.match(stdout + stderr, /^([\d.]+\n)?$/);
      return { ms, requests };
    },
  );
  return [{
    measure: "`hook` before an ordinary command",
    result: `${seconds(unguarded.ms)}, no request; \`--version\` takes ${seconds(version.ms)}`,
    guards: {
      "no request": unguarded.requests === 0,
      "at most 1.3 times as long as --version": unguarded.ms <= 1.3 * version.ms,
    },
  }, {
    measure: "`hook` after an ordinary command",
    result: `${seconds(afterwards.ms)}, no request`,
    guards: {
      "no request": afterwards.requests === 0,
      "as long as before it, give or take a tenth": afterwards.ms <= 1.1 * unguarded.ms,
    },
  }, {
    measure: "`hook` before an edit",
    result: `${seconds(edit.ms)}; in a small repository, ${seconds(smallEdit.ms)}`,
    guards: {
      "a request for the folder's pin, and whoami": edit.requests === 2,
      "at most 1.2 times as long as in a small repository": edit.ms <= 1.2 * smallEdit.ms,
    },
  }, {
    measure: "`hook` before `git push`",
    result: `${seconds(guarded.ms)}, ${rounded(guarded.requests)} requests; a working branch takes ${
      seconds(ownBranch.ms)
    }`,
    guards: {
      "a request for each pin, and whoami": [guarded, ownBranch].every(({ requests }) =>
        requests === SERVICES + 1
      ),
      "a working branch takes at most 1.2 times as long": ownBranch.ms <= 1.2 * guarded.ms,
    },
  }];
}

/** Returns its pin files, one for each service. */
async function makeRepository(top: string, services: number): Promise<string[]> {
  const pinFiles = [];
  for (const [n, pin] of standingPins(services).entries()) {
    await writeFiles(join(top, `services/${n}`), FILES_IN_A_SERVICE);
    pinFiles.push(join(top, `services/${n}/decisions.lock`));
    await writePins(pinFiles[n], [pin]);
  }
  await Deno.writeTextFile(join(top, ".gitignore"), "node_modules\n");
  const commit = "git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit -m Files";
  await run(["sh", "-c", `git init && git add . && ${commit} && git branch fix/trial`], { cwd: top });
  return pinFiles;
}

/** Ten to a folder. */
async function writeFiles(folder: string, files: number): Promise<void> {
  for (let n = 0; n < files / 10; n++) {
    await Deno.mkdir(join(folder, `${n}`), { recursive: true });
    for (let file = 0; file < 10; file++) Deno.writeTextFileSync(join(folder, `${n}/${file}.ts`), "");
  }
}
