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
import { type CommandFolders, foldersOf, mayBeFolder } from "./command_folders.ts";
import { type EditTargets, targetsOf } from "./edited_paths.ts";
import type { AgentEvent } from "./event.ts";
import { bringsInCommits, partShips, ships } from "./guard.ts";
import { changesPins } from "./pin_changes.ts";
import { PinCollector } from "./pin_collector.ts";
import { pushesIn } from "./push_line.ts";
import { firstObstacle, type Obstacle } from "./push_obstacles.ts";
import { type Part, readScript, type Script } from "./script.ts";
import { obstaclesTo, placePushes } from "./working_branch.ts";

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
  files: ScopedFile[];
  /** True of an edit, and of the push of a working branch. Only a pin that governs those can block them. */
  shipsNothing?: boolean;
  /** For a line that only pushes: why that is not the push of a working branch. */
  obstacle?: Obstacle;
}

export interface ScopedFile extends LoadedFile {
  /** Whether it is in or above the folder of the edit or the push. */
  governsAction: boolean;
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
      return pinScope(collector.root, await collector.read());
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
  return pinScope(collector.root, { files: governing, failures }, { folders, shipsNothing: true });
}

async function commandScope(event: CommandEvent, options: Options): Promise<Scope | undefined> {
  const { names, guard, timeLimit } = options;
  const script = readScript(event.command);
  const isPinFile = (name: string) => hasPinFileName(name) || names.some((own) => basename(own) === name);
  const isFolder = (path: string) => mayBeFolder(path, foldersUsedBy(event, walksOf(script, event)));
  if (changesPins(script, { isPinFile, isFolder })) return { kind: "pin change" };
  if (!ships(script) && !guard?.test(event.command)) return undefined;

  const matchesGuard = (part: Part) => Boolean(guard?.test(part.words.join(" ")));
  const walks = walksOf(script, event, (part) => partShips(part) || matchesGuard(part));
  const typed = pushesIn(script) ?? [];
  const pushes = walks.flatMap((walk) => placePushes(typed, walk));
  const pushedFrom = [...new Set(pushes.map(({ folder }) => folder))];
  const folders = pushedFrom.flatMap((folder) => [folder, followLinks(folder)]);

  const isGuardedByTeam = guard?.test(event.command) || script.parts.some(matchesGuard);
  const obstacles = pushes.length > 0 && !isGuardedByTeam ? await obstaclesTo(pushes, timeLimit) : undefined;
  const isWorkingBranch = obstacles?.length === 0;
  const collector = await collectRepositories(
    isWorkingBranch ? pushedFrom : foldersUsedBy(event, walks),
    options,
  );
  if (collector.hasGitFailed) obstacles?.push({ kind: "git failed" });
  return pinScope(collector.root, await collector.read(), {
    folders,
    shipsNothing: isWorkingBranch && !collector.hasGitFailed,
    obstacle: obstacles && firstObstacle(obstacles),
  });
}

async function recentlyWrittenScope(event: CommandEvent, options: Options): Promise<Scope | undefined> {
  const script = readScript(event.command);
  if (!bringsInCommits(script)) return undefined;
  const collector = await collectRepositories(foldersUsedBy(event, walksOf(script, event)), options);
  const since = Date.now() - RECENT_MS;
  const recent = await collector.read((path) =>
    Number(tryOrUndefined(() => Deno.statSync(path).mtime)) > since
  );
  return recent.files.length > 0 ? pinScope(collector.root, recent) : undefined;
}

/** One for each folder that the command may start in. */
function walksOf(script: Script, event: CommandEvent, isGuarded?: (part: Part) => boolean): CommandFolders[] {
  const { folders, toolFolder = "." } = event;
  return folders.map((folder) => foldersOf(script, resolveTyped(folder, toolFolder), isGuarded));
}

function foldersUsedBy(event: CommandEvent, walks: CommandFolders[]): string[] {
  const used = walks.flatMap((walk) => walk.used);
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

/** `folders` are those of the edit or the push. It is undefined if nothing was found. */
function pinScope(
  root: string,
  { files, failures }: LoadedPinFiles,
  { folders = [], ...verdict }: Pick<PinScope, "shipsNothing" | "obstacle"> & { folders?: string[] } = {},
): PinScope | undefined {
  if (files.length + failures.length === 0) return undefined;
  const scoped = files.map((file) => ({ ...file, governsAction: governsAny(file, folders) }));
  return { kind: "pins", root, files: scoped, failures, ...verdict };
}
