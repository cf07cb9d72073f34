/** The MCP server, for clients of every protocol version. */
import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  CallToolRequestParamsSchema,
  CallToolRequestSchema,
  ListToolsRequestSchema,
  McpError,
  PingRequestSchema,
  type Request,
  RequestSchema,
  type Result,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { Client } from "../client/client.ts";
import { type Implementation, META, MODERN_VERSION, RPC_ERROR } from "../record/protocol.ts";
import { toolDefinitions } from "../record/tools.ts";
import { type Fields, isFields } from "../support/json.ts";
import { anyValue, lenientObject, lenientText } from "../schemas/lenient.ts";
import { quote } from "../support/text.ts";
import { instructionsFor } from "./instructions.ts";
import { callTool, createTools } from "./tools.ts";
import { LineTransport, type Streams } from "./transport.ts";

const VERSIONS: unknown[] = [MODERN_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS];
/** The tools and the instructions never change while the server runs, and are the same for every token. */
const CACHEABLE = { ttlMs: 3_600_000, cacheScope: "public" };

const DiscoverRequestSchema = RequestSchema.extend({ method: z.literal("server/discover") });
const LenientCallSchema = CallToolRequestSchema.extend({
  params: CallToolRequestParamsSchema.extend({ arguments: anyValue.transform(toArguments) }),
});
const clientInfo = lenientObject({ name: lenientText });

export interface ServerOptions {
  /** Called for each tool call, so that bad settings fail the call and not the server. */
  client: () => Client;
  product: Implementation;
  isDemo: boolean;
}

/** Serves until the input ends or the output closes, and says whether a client sent any message. */
export async function serveMcp(
  streams: Streams,
  options: ServerOptions,
): Promise<{ receivedMessage: boolean }> {
  const transport = new LineTransport(streams);
  const server = createServer(options);
  await server.connect(transport);
  await transport.run().finally(() => server.close());
  return transport;
}

function createServer({ client, product, isDemo }: ServerOptions): Server {
  const tools = createTools(client);
  const about = { capabilities: { tools: {} }, instructions: instructionsFor(isDemo) };
  const server = new Server(product, about);

  /** SDK 1.x does not know 2026-07-28, in which each request states its version and each result its server. */
  async function respond(
    request: Request,
    result: () => Result | Promise<Result>,
    modernFields = {},
  ): Promise<Result> {
    if (!isModern(request)) return result();
    return { ...await result(), ...modernFields, resultType: "complete", _meta: { [META.server]: product } };
  }

  server.setRequestHandler(PingRequestSchema, (request) => respond(request, () => ({})));
  server.setRequestHandler(
    DiscoverRequestSchema,
    (request) => respond(request, () => ({ supportedVersions: VERSIONS, ...about }), CACHEABLE),
  );
  server.setRequestHandler(
    ListToolsRequestSchema,
    (request) => respond(request, () => ({ tools: toolDefinitions(tools) }), CACHEABLE),
  );
  server.setRequestHandler(LenientCallSchema, (request, { signal }) =>
    respond(request, () => {
      const { name, arguments: given, _meta } = request.params;
      if (!Object.hasOwn(tools, name)) {
        const known = Object.keys(tools).join(", ");
        throw new McpError(RPC_ERROR.invalidParams, `Unknown tool ${quote(name)}. The tools are ${known}`);
      }
      const hostName = clientInfo.parse(_meta?.[META.client]).name ?? server.getClientVersion()?.name;
      return callTool(tools[name], given, { signal, hostName });
    }));
  return server;
}

/** Throws if the request states an unknown version, or lacks what 2026-07-28 requires. */
function isModern({ method, params }: Request): boolean {
  const version = params?._meta?.[META.version];
  if (version !== undefined && !VERSIONS.includes(version)) {
    const data = { supported: VERSIONS, requested: version };
    throw new McpError(RPC_ERROR.unsupportedVersion, `Unsupported protocol version ${quote(version)}`, data);
  }
  if (version === MODERN_VERSION && !isFields(params?._meta?.[META.capabilities])) {
    throw new McpError(RPC_ERROR.invalidParams, `The request's _meta lacks ${META.capabilities}`);
  }
  return version === MODERN_VERSION || method === "server/discover";
}

/** Some hosts send null for no arguments. */
function toArguments(given: unknown): Fields {
  if (given === undefined || given === null) return {};
  if (isFields(given)) return given;
  throw new McpError(RPC_ERROR.invalidParams, `The arguments must be an object, got ${quote(given)}`);
}
