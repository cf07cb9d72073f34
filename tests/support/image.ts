/** buildah with no registry and only loopback, and local stand-ins for the Dockerfile's base images. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { ROOT, run as runTool } from "../../scripts/shell.ts";
import { startInIsolatedNetwork } from "./isolated_network.ts";
import { BASE_ENV, exits, run, textOf } from "./process.ts";
import { serveRecord } from "./servers.ts";

/** Serves a test record in a new network that has only loopback. `enter` runs a command in that network. */
export async function isolatedRecord() {
  const network = await startInIsolatedNetwork(import.meta.filename);
  return { ...network, env: JSON.parse(network.greeting) };
}

/** A buildah that keeps all its state in `folder`, and sees none of the caller's settings. */
export function buildahIn(folder, { enter }) {
  const program = [
    ...enter,
    ...["env", "-i", `PATH=${BASE_ENV.PATH}`, `HOME=${folder}`, `TMPDIR=${folder}`],
    ...["buildah", "--storage-driver", "vfs"],
    ...["--root", join(folder, "storage"), "--runroot", join(folder, "run")],
  ];
  const output = async (...args) => exits(await run(args, { program }), 0).stdout.trim();
  return { program, output };
}

/** Makes an image called `name` from the files that `fill` puts in its root folder. */
async function makeImage(buildah, name, { fill, config }) {
  const container = await buildah.output("from", "scratch");
  const root = await buildah.output("mount", container);
  await Deno.mkdir(join(root, "tmp"));
  await Deno.chmod(join(root, "tmp"), 0o1777);
  await fill(root);
  await buildah.output("config", ...config, container);
  await buildah.output("commit", "--quiet", "--rm", container, name);
}

async function copy(source, destination) {
  await Deno.mkdir(dirname(destination), { recursive: true });
  await runTool(["cp", "--recursive", "--dereference", source, destination]);
}

/** Copies the loader and the shared libraries that `program` needs. */
async function copyLibraries(program, root) {
  for (const [, name, path] of (await runTool(["ldd", program])).matchAll(/(?:(\S+) => )?(\/\S+) \(/g)) {
    await copy(path, join(root, name ? `usr/lib/${name}` : path));
  }
}

/** Stands in for Deno's image: this Deno, a shell, and the module cache in place of a network. */
export async function makeBuildBase(buildah, name, { compiler }) {
  const { denoDir } = JSON.parse(await runTool([Deno.execPath(), "info", "--json"]));
  const programs = { "bin/sh": "/bin/sh", "bin/mkdir": "/bin/mkdir", "opt/deno": Deno.execPath() };
  if (compiler) programs["opt/compiler"] = compiler;
  const script = [
    "#!/bin/sh",
    compiler
      ? '[ "$1 $2" = "task compile" ] && DENORT_BIN=/opt/compiler exec /opt/deno "$@" --deno /opt/compiler'
      : "",
    'exec /opt/deno "$@"',
  ].join("\n");

  await makeImage(buildah, name, {
    config: ["--env", "PATH=/bin", "--env", "DENO_DIR=/deno-dir"],
    async fill(root) {
      for (const [path, program] of Object.entries(programs)) {
        await copy(program, join(root, path));
        await copyLibraries(program, root);
      }
      await Deno.writeTextFile(join(root, "bin/deno"), script, { mode: 0o755 });
      if (compiler) await copy(join(ROOT, ".ci/stand_in"), join(root, "src/.ci/stand_in"));
      // dl holds esbuild, and the runtime that an earlier `deno compile` downloaded.
      for (const part of ["npm", "remote", "dl"].filter((part) => existsSync(join(denoDir, part)))) {
        await copy(join(denoDir, part), join(root, "deno-dir", part));
      }
    },
  });
}

/** Stands in for distroless: the C libraries, and no program at all. It sets no user: the Dockerfile must. */
export function makeRuntimeBase(buildah, name) {
  return makeImage(buildah, name, {
    config: ["--env", "PATH=/bin"],
    fill: (root) => copyLibraries(Deno.execPath(), root),
  });
}

if (import.meta.main) {
  using server = serveRecord(createTestRecord());
  console.log(JSON.stringify(server.env));
  // The end of stdin stops it, so it cannot outlive the test.
  await textOf(Deno.stdin.readable);
}
