/** A scratch folder whose files a command can name. */
import { join } from "node:path";
import { fileGrants } from "../../lib/cli/files/grants.ts";
import { namedFiles } from "../../lib/cli/files/named_files.ts";
import { runInProcess } from "../../tooling/in_process.ts";
import { scratch } from "./process.ts";

export const isWindows = Deno.build.os === "windows";

export const utf16 = (text) =>
  new Uint8Array(Uint16Array.from(text, (character) => character.charCodeAt(0)).buffer);

export function folderWith(files = {}) {
  const folder = scratch();
  const at = (name) => join(folder.path, name);
  const write = (name, content) =>
    Deno.writeFileSync(at(name), typeof content === "string" ? new TextEncoder().encode(content) : content);
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    ...folder,
    at,
    write,
    bytes: (name) => Deno.readFileSync(at(name)),
    read: (name) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(at(name))),
    names: () => Array.from(Deno.readDirSync(folder.path), ({ name }) => name).sort(),
    /** Runs a command line in this process, as if from inside the folder. */
    run(args, scene) {
      const { names } = namedFiles(args);
      const grants = fileGrants(args.map((arg) => names.includes(arg) ? at(arg) : arg));
      const locations = new Map(names.map((name) => [name, grants.locations.get(at(name))]));
      return runInProcess(["--retries=0", ...args], { files: { ...grants, locations }, ...scene });
    },
  };
}
