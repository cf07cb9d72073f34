// Tries what a hostile dependency might. The last argument has the attempts by name, and stdout gets their outcomes.
const ATTEMPTS = {
  fetch: (url) => fetch(url).then((response) => response.text()),
  read: (path) => Deno.readTextFile(path),
  write: (path) => Deno.writeTextFile(path, "", { append: true }),
  list: (path) => [...Deno.readDirSync(path)],
  run: (program) => new Deno.Command(program, { args: ["--version"], clearEnv: true }).output(),
  home: async () => (await import("node:os")).homedir(),
  variable: (name) => Deno.env.get(name),
  import: (url) => import(url, { with: { type: "json" } }),
  request: async (name) => requires((await Deno.permissions.request({ name })).state === "granted"),
  // It only asks, so that nothing is sent to the host.
  importFrom: (host) => requires(Deno.permissions.querySync({ name: "import", host }).state === "granted"),
  global: (name) => requires(name in globalThis),
  denoApi: (name) => requires(name in Deno),
};

function requires(isAllowed) {
  if (!isAllowed) throw new Error("Requires more access");
}

async function outcome([kind, target]) {
  try {
    await ATTEMPTS[kind](target);
    return "allowed";
  } catch (error) {
    // Deno 1.41's executables have no loader for files on disk at all.
    return /Requires \w+ access|Module not found/.test(error.message) ? "denied" : String(error);
  }
}

export async function runProbe() {
  const attempts = JSON.parse(atob(Deno.args.at(-1).replace("--attempts=", "")));
  const outcomes = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    outcomes[name] = await outcome(attempt);
  }
  console.log(JSON.stringify(outcomes));
}
