/** What the build does differently where Deno 1.41 stands in as the compiler. */
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };

/** Writes an import map into the bundle's folder, and returns the flags that make the bundler use it. */
export async function bundlerFlags(folder: string): Promise<string[]> {
  const packages = Object.entries(config.imports)
    .flatMap(([name, target]) => [[name, target], [`${name}/`, `${target.replace("npm:", "npm:/")}/`]]);
  const imports = {
    ...Object.fromEntries(packages),
    "node:util": config.imports["@pkgjs/parseargs"],
    [import.meta.resolve("../../lib/client/http/loopback_pool.ts")]: import.meta.resolve(
      "./loopback_pool.js",
    ),
  };
  const path = join(folder, "import_map.json");
  await Deno.writeTextFile(path, JSON.stringify({ imports }));
  return ["--import-map", path];
}

export async function addGlobals(folder: string): Promise<void> {
  await Deno.copyFile(new URL("./globals.js", import.meta.url), join(folder, "globals.js"));
  for (const path of ["launcher.js", "worker.js"].map((name) => join(folder, name))) {
    await Deno.writeTextFile(path, `import "./globals.js";${await Deno.readTextFile(path)}`);
  }
}

export function compilerFlags(flags: string[]): string[] {
  // It has no permission for the home, and reads the variable instead.
  const known = flags.filter((flag) => flag !== "--allow-sys=homedir");
  return [
    ...known.map((flag) => flag.replace("--allow-env=", "$&NO_COLOR,FORCE_COLOR,HOME,")),
    "--unstable-fs",
  ];
}
