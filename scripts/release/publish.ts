/**
 * `publish.ts FOLDER TAG` sends the release files in that folder to npm and GitHub, and the source to JSR. It skips
 * whatever an earlier run has done, so after a failure it can be run again.
 */
import { join, resolve } from "node:path";
import config from "../../deno.json" with { type: "json" };
import entry from "../../server.json" with { type: "json" };
import { ROOT, run, runScript } from "../shell.ts";
import { notesFor } from "./notes.ts";
import { NPM_TARBALL } from "./targets.ts";

/** Runs a program, and returns undefined if it fails with the `expected` message. Any other failure is thrown. */
function runUnless(expected: RegExp, command: string[]): Promise<string | undefined> {
  return run(command).catch((error) => {
    if (!expected.test(error.message)) throw error;
    return undefined;
  });
}

async function stageOnNpm(tarball: string): Promise<string> {
  const spec = `${entry.packages[0].identifier}@${config.version}`;
  if (await runUnless(/code E404/, ["npm", "view", spec, "version"])) return `${spec} is already published`;
  // A trusted publisher may not list staged versions, so only this refusal shows that there is one.
  const isStaged = /409 Conflict.* previously (published|staged) version/;
  const staged = await runUnless(isStaged, ["npm", "stage", "publish", tarball, "--access", "public"]);
  return `${spec} is ${staged === undefined ? "already " : ""}staged. A maintainer must approve it on npm`;
}

async function releaseOnGitHub(folder: string, tag: string, notes: string): Promise<string> {
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name);
  const found = await runUnless(/release not found/, ["gh", "release", "view", tag, "--json=isDraft,assets"]);
  if (found) {
    const { isDraft, assets }: { isDraft: boolean; assets: { name: string }[] } = JSON.parse(found);
    const isComplete = names.every((name) => assets.some((asset) => asset.name === name));
    if (isComplete && !isDraft) return `${tag} is already published`;
  } else {
    await run(["gh", "release", "create", tag, "--draft", "--verify-tag", `--notes=${notes}`]);
  }
  // Every file is replaced, because those from an earlier build would not match SHA256SUMS.
  await run(["gh", "release", "upload", tag, "--clobber", ...names.map((name) => join(folder, name))]);
  await run(["gh", "release", "edit", tag, "--draft=false"]);
  return `${tag} is published`;
}

await runScript(async () => {
  const [folder, tag] = [resolve(Deno.args[0]), Deno.args[1]];
  const notes = notesFor(tag, await Deno.readTextFile(join(ROOT, "CHANGELOG.md")));
  // npm comes first, because a staged version can still be withdrawn.
  console.log(`npm: ${await stageOnNpm(join(folder, NPM_TARBALL))}`);
  // Deno itself skips a version that JSR already has.
  await run([Deno.execPath(), "publish"], { cwd: ROOT });
  console.log(`JSR: ${config.name}@${config.version} is published`);
  console.log(`GitHub: ${await releaseOnGitHub(folder, tag, notes)}`);
});
