/** The programs that people would use instead, installed outside the project and run with `node` directly. */
import { join } from "node:path";
import { run } from "../../tooling/shell.ts";

const PACKAGES = ["mcporter@0.12.3", "mcp-remote@0.18.3", "supergateway@4.0.0"];

export interface Peers {
  /** Followed by the arguments as JSON. */
  mcporter: string[];
  bridges: Record<string, string[]>;
}

export async function installPeers(
  folder: string,
  { url, token }: { url: string; token: string },
): Promise<Peers> {
  await run(["npm", "install", "--prefix", folder, "--ignore-scripts", ...PACKAGES]);
  const node = (script: string) => ["node", join(folder, "node_modules", script)];
  const bearer = `Bearer ${token}`;
  return {
    mcporter: [
      ...node("mcporter/dist/cli.js"),
      ...["call", "--http-url", url, "--allow-http", "--header", `Authorization=${bearer}`, "--no-oauth"],
      ...["--output", "json", "--tool", "query_decision", "--args"],
    ],
    bridges: {
      "mcp-remote": [
        ...node("mcp-remote/dist/proxy.js"),
        ...[
          url,
          "--allow-http",
          "--transport",
          "http-only",
          "--silent",
          "--header",
          `Authorization:${bearer}`,
        ],
      ],
      "supergateway": [
        ...node("supergateway/dist/index.js"),
        ...["--streamableHttp", url, "--oauth2Bearer", token, "--logLevel", "none"],
      ],
    },
  };
}
