/** The facts of MCP that both the client and the servers need. */

/** The last version with a handshake. A stateless endpoint takes a call in it without one. */
export const HANDSHAKE_VERSION = "2025-11-25";

/** The version in which every request describes itself, and there is no handshake. */
export const MODERN_VERSION = "2026-07-28";

/** How a client or a server introduces itself. */
export interface Implementation {
  name: string;
  version: string;
}

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  client: "io.modelcontextprotocol/clientInfo",
  server: "io.modelcontextprotocol/serverInfo",
};

export const RPC_ERROR = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
};
