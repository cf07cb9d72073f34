/** A repository with a working branch, and what the hook says to a push there. */
import assert from "node:assert/strict";
import { BILLING, project, shell } from "./hook.ts";

export const BRANCH = "fix/trial";
export const PUSH = `git push origin ${BRANCH}`;
export const REMEDY = /`(git push REMOTE BRANCH[^`]*)`/;

/** Billing's decision has changed. The agent works at the top, where `main` is checked out. */
export function withBranch(files = BILLING, results = {}) {
  const dir = project(files, results);
  dir.git("branch", BRANCH);
  return dir;
}

export async function goesAhead(dir, ...commands) {
  for (const command of commands) {
    const { code, stdout, stderr } = await dir.hook(shell(command));
    assert.equal(code, 0, `${command}: ${stderr}`);
    assert.match(stdout, /Stop billing/, command);
  }
}

/** Returns what the model is told. */
export async function blockOf(dir, command, scene) {
  const { code, stderr } = await dir.hook(shell(command), scene);
  assert.equal(code, 2, command);
  assert.match(stderr, /Stop billing[^]*ask the user/, command);
  return stderr;
}

export async function isGuarded(dir, ...commands) {
  for (const command of commands) await blockOf(dir, command);
}
