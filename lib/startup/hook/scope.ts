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

/** A pin file that was written this recently may have come with the command that has just run. */
const RECENT_MS = 10 * 60_000;

export type Scope =
  /** Only a person may do this. `path` is the pin file of an edit. */
  | { kind: "pin change"; path?: string }
  /** The files' names start at `root`. */
  | { kind: "pins"; root: string } & LoadedPinFiles;

interface Options {
  /** The pin files on the hook's command line. */
  names: string[];
  guard?: RegExp;
  timeLimit: TimeLimit;
}

type CommandEvent = Extract<AgentEvent, { command: string }>;

/** Undefined where no pin applies. */
export function scopeOf(event: AgentEvent, options: Options): Promise<Scope | undefined> | Scope | undefined {
  switch (event.kind) {
    case "start":
      return repositoryScope(event.folders, options);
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
  const governing = files.filter((file) => folders.some((folder) => governs(file, folder)));
  return unlessEmpty(collector.root, { files: governing, failures });
}

function commandScope(event: CommandEvent, options: Options): Promise<Scope | undefined> | Scope | undefined {
  const { names, guard } = options;
  const script = readScript(event.command);
  const isPinFile = (name: string) => hasPinFileName(name) || names.some((own) => basename(own) === name);
  const isFolder = (path: string) => mayBeFolder(path, foldersUsedBy(script, event));
  if (changesPins(script, { isPinFile, isFolder })) return { kind: "pin change" };
  if (!ships(script) && !guard?.test(event.command)) return undefined;
  const isGuarded = (part: Part) => partShips(part) || Boolean(guard?.test(part.words.join(" ")));
  return repositoryScope(foldersUsedBy(script, event, isGuarded), options);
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

function foldersUsedBy(
  script: Script,
  { folders, toolFolder = "." }: CommandEvent,
  isGuarded = (_: Part) => false,
): string[] {
  const entered = folders.flatMap((folder) => foldersOf(script, resolveTyped(folder, toolFolder), isGuarded));
  return [...new Set([...folders, ...entered.map((folder) => firstAbsentOf(folder) ?? folder)])];
}

async function repositoryScope(folders: string[], options: Options): Promise<Scope | undefined> {
  const collector = await collectRepositories(folders, options);
  return unlessEmpty(collector.root, await collector.read());
}

/** The pins of the whole repository of each folder. Those that govern the first folder come first, nearest first. */
async function collectRepositories(folders: string[], { names, timeLimit }: Options): Promise<PinCollector> {
  const collector = new PinCollector(folders[0], names);
  collector.addAbove([followLinks(folders[0]), folders[0]]);
  await collector.addRepositories(folders, timeLimit);
  return collector;
}

function governs({ folders }: LoadedFile, folder: string): boolean {
  return folders.some((own) => isInside(own, folder));
}

function unlessEmpty(root: string, found: LoadedPinFiles): Scope | undefined {
  return found.files.length + found.failures.length > 0 ? { kind: "pins", root, ...found } : undefined;
}
