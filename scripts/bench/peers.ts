/** The programs that people would use instead, installed outside the project and run with `node` directly. */
import { join } from "node:path";
import { TOKEN } from "../load/payloads.ts";
import { run } from "../shell.ts";

const BEARER = `Bearer ${TOKEN}`;

/** mcporter asks for this. */
const NODE_VERSION = 24;

export async function findNode(name: string): Promise<{ path: string; version: string }> {
  const node = JSON.parse(
    await run([name, "-p", "JSON.stringify({ path: process.execPath, version: process.versions.node })"]),
  );
  if (parseInt(node.version) >= NODE_VERSION) return node;
  throw new Error(
    `mcporter needs Node ${NODE_VERSION}, but ${name} is ${node.version}. Name a newer one with --node PATH`,
  );
}

/** The command that runs the package's script. Each package has its own folder, so that they share nothing. */
async function install(home: string, { name, script, version }: Record<string, string>): Promise<string[]> {
  const folder = join(home, "..", name);
  const flags = ["--prefix", folder, "--ignore-scripts", "--prefer-offline", "--no-audit"];
  await run(["npm", "install", ...flags, `${name}@${version}`]);
  return ["node", join(folder, "node_modules", name, script)];
}

export async function mcporterQuery(
  home: string,
  { url, question }: Record<string, string>,
): Promise<string[]> {
  return [
    ...await install(home, { name: "mcporter", version: "0.12.3", script: "dist/cli.js" }),
    ...["call", "--http-url", url, "--header", `Authorization=${BEARER}`, "--no-oauth", "--output", "json"],
    ...["--tool", "query_decision", "--args", JSON.stringify({ question, type: "decision" })],
  ];
}

export async function bridges(home: string, url: string): Promise<Record<string, string[]>> {
  return {
    "mcp-remote": [
      ...await install(home, { name: "mcp-remote", version: "0.18.3", script: "dist/proxy.js" }),
      ...[url, "--transport", "http-only", "--silent", "--header", `Authorization:${BEARER}`],
    ],
    "supergateway": [
      ...await install(home, { name: "supergateway", version: "4.0.0", script: "dist/index.js" }),
      ...["--streamableHttp", url, "--oauth2Bearer", TOKEN, "--logLevel", "none"],
    ],
  };
}
