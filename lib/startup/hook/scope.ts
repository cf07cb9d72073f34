/** Decides which pins apply to an event, and reads their files. Most events need none. */
import { basename } from "node:path";
import {
  firstAbsentOf,
  followLinks,
  hasPinFileName,
  isInside,
  resolveTyped,
  tryOrUndefined,
} from "../../support/paths.ts";
import type { LoadedFile, LoadedPinFiles } from "../pin_files/read_from_disk.ts";
import type { TimeLimit } from "../time_limit.ts";
import { foldersOf, mayBeFolder } from "./command_folders.ts";
import { type EditTargets, targetsOf } from "./edited_paths.ts";
import type { AgentEvent } from "./event.ts";
import { bringsInCommits, partShips, ships } from "./guard.ts";
import { changesPins } from "./pin_changes.ts";
import { PinCollector } from "./pin_collector.ts";
import { type Part, readScript, type Script } from "./script.ts";
import { workingBranchFolders } from "./working_branch.ts";

/** A pin file that was written this recently may have come with the command that has just run. */
const RECENT_MS = 10 * 60_000;

export type Scope =
  /** Only a person may do this. `path` is the pin file of an edit. */
  | { kind: "pin change"; path?: string }
  | PinScope;

export interface PinScope extends LoadedPinFiles {
  kind: "pins";
  /** Where the files' names start. */
  root: string;
  /** Set for the push of a working branch: the rest of the repository's files, which cannot block it. */
  otherFiles?: LoadedFile[];
}

interface Options {
  /** The pin files on the hook's command line. */
  names: string[];
  guard?: RegExp;
  timeLimit: TimeLimit;
}

type CommandEvent = Extract<AgentEvent, { command: string }>;

/** Undefined where no pin applies. */
export async function scopeOf(event: AgentEvent, options: Options): Promise<Scope | undefined> {
  switch (event.kind) {
    case "start": {
      const collector = await collectRepositories(event.folders, options);
      return unlessEmpty(collector.root, await collector.read());
    }
    case "edit":
      return editScope(targetsOf(event), event.folders[0], options);
    case "command":
      return commandScope(event, options);
    case "finished command":
      return recentlyWrittenScope(event, options);
    case "other":
      return undefined;
  }
}

async function editScope(
  { files: paths, folders }: EditTargets,
  cwd: string,
  { names }: Options,
): Promise<Scope | undefined> {
  const pinFile = paths.find(hasPinFileName);
  if (pinFile) return { kind: "pin change", path: pinFile };

  const collector = new PinCollector(cwd, names);
  collector.addAbove(folders);
  const { files, failures } = await collector.read();

  const known = new Set([...collector.namedPaths, ...files.map(({ realPath }) => realPath)]);
  const otherPinFile = paths.find((path) => known.has(path));
  if (otherPinFile) return { kind: "pin change", path: otherPinFile };
  const governing = files.filter((file) => governsAny(file, folders));
  return unlessEmpty(collector.root, { files: governing, failures });
}

async function commandScope(event: CommandEvent, options: Options): Promise<Scope | undefined> {
  const { names, guard, timeLimit } = options;
  const script = readScript(event.command);
  const isPinFile = (name: string) => hasPinFileName(name) || names.some((own) => basename(own) === name);
  const isFolder = (path: string) => mayBeFolder(path, foldersUsedBy(script, event));
  if (changesPins(script, { isPinFile, isFolder })) return { kind: "pin change" };
  if (!ships(script) && !guard?.test(event.command)) return undefined;

  const matchesGuard = (part: Part) => Boolean(guard?.test(part.words.join(" ")));
  const folders = foldersUsedBy(script, event, (part) => partShips(part) || matchesGuard(part));
  const collector = await collectRepositories(folders, options);
  const scope = unlessEmpty(collector.root, await collector.read());
  const isGuardedByTeam = guard?.test(event.command) || script.parts.some(matchesGuard);
  if (!scope || isGuardedByTeam || collector.hasGitFailed) return scope;

  // Git also fails if no branch is checked out.
  const pushedFrom = await workingBranchFolders(script, startsOf(event), timeLimit).catch(() => undefined);
  if (!pushedFrom) return scope;
  const otherFiles = scope.files.filter((file) => !governsAny(file, pushedFrom));
  return { ...scope, files: scope.files.filter((file) => governsAny(file, pushedFrom)), otherFiles };
}

async function recentlyWrittenScope(event: CommandEvent, options: Options): Promise<Scope | undefined> {
  const script = readScript(event.command);
  if (!bringsInCommits(script)) return undefined;
  const collector = await collectRepositories(foldersUsedBy(script, event), options);
  const since = Date.now() - RECENT_MS;
  const recent = await collector.read((path) =>
    Number(tryOrUndefined(() => Deno.statSync(path).mtime)) > since
  );
  return recent.files.length > 0 ? unlessEmpty(collector.root, recent) : undefined;
}

function startsOf({ folders, toolFolder = "." }: CommandEvent): string[] {
  return folders.map((folder) => resolveTyped(folder, toolFolder));
}

function foldersUsedBy(script: Script, event: CommandEvent, isGuarded?: (part: Part) => boolean): string[] {
  const used = startsOf(event).flatMap((start) => foldersOf(script, start, isGuarded).used);
  return [...new Set([...event.folders, ...used.map((folder) => firstAbsentOf(folder) ?? folder)])];
}

/** The pins of the whole repository of each folder. Those that govern the first folder come first, nearest first. */
async function collectRepositories(folders: string[], { names, timeLimit }: Options): Promise<PinCollector> {
  const collector = new PinCollector(folders[0], names);
  collector.addAbove([followLinks(folders[0]), folders[0]]);
  await collector.addRepositories(folders, timeLimit);
  return collector;
}

function governsAny(file: LoadedFile, folders: string[]): boolean {
  return file.folders.some((own) => folders.some((folder) => isInside(own, folder)));
}

function unlessEmpty(root: string, found: LoadedPinFiles): PinScope | undefined {
  return found.files.length + found.failures.length > 0 ? { kind: "pins", root, ...found } : undefined;
}
