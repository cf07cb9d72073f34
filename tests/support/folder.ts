/** A scratch folder whose files a command can name. */
import { dirname, join } from "node:path";
import { runInProcess } from "../../scripts/in_process.ts";
import { scratch } from "./process.ts";

export const isWindows = Deno.build.os === "windows";

export const utf16 = (text) =>
  new Uint8Array(Uint16Array.from(text, (character) => character.charCodeAt(0)).buffer);

export function folderWith(files = {}) {
  const folder = scratch();
  const at = (name) => join(folder.path, name);
  function write(name, content) {
    Deno.mkdirSync(dirname(at(name)), { recursive: true });
    Deno.writeFileSync(at(name), typeof content === "string" ? new TextEncoder().encode(content) : content);
  }
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    ...folder,
    at,
    write,
    bytes: (name) => Deno.readFileSync(at(name)),
    read: (name) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(at(name))),
    names: () => Array.from(Deno.readDirSync(folder.path), ({ name }) => name).sort(),
    /** Runs a command line in this process, as if from inside the folder. */
    run: (args, scene) => runInProcess(["--retries=0", ...args], { folder: folder.path, ...scene }),
  };
}
