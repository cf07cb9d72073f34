/** A scratch folder whose files are committed to a new git repository. */
import { execFileSync } from "node:child_process";
import { folderWith } from "./folder.ts";
import { BASE_ENV } from "./process.ts";

const SETTINGS = [
  "user.name=Test",
  "user.email=test@example.com",
  "protocol.file.allow=always",
  "core.autocrlf=false",
];

export function repositoryWith(files = {}) {
  const folder = folderWith(files);
  const git = (...args) =>
    execFileSync("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: folder.path,
      env: { ...BASE_ENV, HOME: folder.path },
      stdio: "pipe",
      encoding: "utf8",
    });
  function commit() {
    git("add", "--all");
    git("commit", "--allow-empty", "--message", "Files");
  }
  git("init", "--initial-branch=main");
  commit();
  return { ...folder, git, commit };
}
