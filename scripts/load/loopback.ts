/** Where the tests' and the scripts' own servers listen, and how the program is pointed at one. */

/** Options for `Deno.serve`: a free port, with no greeting. */
export const ON_LOOPBACK = { hostname: "127.0.0.1", port: 0, onListen(): void {} };

export function settingsFor(
  port: number,
  { token, scheme = "http" }: { token: string; scheme?: "http" | "https" },
): { RITHMO_MCP_URL: string; RITHMO_MCP_TOKEN: string } {
  return { RITHMO_MCP_URL: `${scheme}://127.0.0.1:${port}/api/mcp`, RITHMO_MCP_TOKEN: token };
}
