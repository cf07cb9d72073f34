/** The MCP server, for clients of every protocol version. */
// @ts-types="@modelcontextprotocol/sdk/shared/protocol"
import { Protocol } from "@modelcontextprotocol/sdk/shared/protocol.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  type Notification,
  type Request,
  type Result,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/sdk/types.js";
import type { Endpoint } from "../client/endpoint.ts";
import { type Fields, fieldsOf, isFields, textOf } from "../support/json.ts";
import {
  HANDSHAKE_VERSION,
  type Implementation,
  META,
  MODERN_VERSION,
  RPC_ERROR,
} from "../record/protocol.ts";
import { quote } from "../support/text.ts";
import { toolDefinitions } from "../record/tool_definitions.ts";
import { isToolName, TOOL_NAMES } from "../record/tools.ts";
import { instructionsFor } from "./instructions.ts";
import { PageFitter } from "./page_fitter.ts";
import { answerToolCall } from "./tool_call.ts";
import { LineTransport, type Streams } from "./transport.ts";

const VERSIONS: unknown[] = [MODERN_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS];
const CAPABILITIES = { tools: {} };
/** Neither the tools nor the instructions change while the server runs, or differ between tokens. */
const CACHEABLE = { ttlMs: 3_600_000, cacheScope: "public" };

export interface ServerOptions {
  /** Called for each tool call, so that bad settings fail the call and not the server. */
  endpoint: () => Endpoint;
  product: Implementation;
  isDemo: boolean;
}

/** Serves until the input ends or the output closes, and says whether a client spoke. */
export async function serveMcp(streams: Streams, options: ServerOptions): Promise<{ heardClient: boolean }> {
  const transport = new LineTransport(streams);
  const server = new RecordServer(options);
  await server.connect(transport);
  try {
    await transport.run();
  } finally {
    await server.close();
  }
  return transport;
}

/**
 * Built on the SDK's `Protocol`, which dispatches, cancels and answers pings. Its subclass `Server` adds only
 * `initialize` to what is needed here, and loads a JSON Schema compiler that would double the start-up time.
 */
class RecordServer extends Protocol<Request, Notification, Result> {
  readonly #options: ServerOptions;
  readonly #pages = new PageFitter();
  #hostName?: string;

  constructor(options: ServerOptions) {
    super();
    this.#options = options;
    // One handler for all methods, `ping` too, since the version check and the result's form apply to all.
    this.removeRequestHandler("ping");
    this.fallbackRequestHandler = async ({ method, params = {} }, { signal }) => {
      const version = fieldsOf(params._meta)[META.version];
      if (version !== undefined && !VERSIONS.includes(version)) {
        const data = { supported: VERSIONS, requested: version };
        throw rpcError(`Unsupported protocol version ${quote(version)}`, {
          code: RPC_ERROR.unsupportedVersion,
          data,
        });
      }
      if (version === MODERN_VERSION && !isFields(fieldsOf(params._meta)[META.capabilities])) {
        throw rpcError(`The request's _meta lacks ${META.capabilities}`, { code: RPC_ERROR.invalidParams });
      }
      const isModern = version === MODERN_VERSION || method === "server/discover";
      const result = await this.#resultOf(method, { params, isModern, signal });
      return isModern
        ? { ...result, resultType: "complete", _meta: { [META.server]: options.product } }
        : result;
    };
  }

  #resultOf(
    method: string,
    { params, isModern, signal }: { params: Fields; isModern: boolean; signal: AbortSignal },
  ): Result | Promise<Result> {
    const { endpoint, product, isDemo } = this.#options;
    switch (method) {
      case "initialize": {
        this.#hostName = textOf(fieldsOf(params.clientInfo).name);
        const asked = params.protocolVersion as string;
        const protocolVersion = SUPPORTED_PROTOCOL_VERSIONS.includes(asked) ? asked : HANDSHAKE_VERSION;
        return {
          protocolVersion,
          capabilities: CAPABILITIES,
          serverInfo: product,
          ...instructionsFor(isDemo),
        };
      }
      case "server/discover":
        return {
          supportedVersions: VERSIONS,
          capabilities: CAPABILITIES,
          ...instructionsFor(isDemo),
          ...CACHEABLE,
        };
      case "ping":
        return {};
      case "tools/list":
        return { tools: toolDefinitions(), ...(isModern && CACHEABLE) };
      case "tools/call":
        if (isToolName(params.name)) {
          const hostName = textOf(fieldsOf(fieldsOf(params._meta)[META.client]).name) ?? this.#hostName;
          return answerToolCall(params.name, {
            given: params.arguments,
            endpoint,
            signal,
            pages: this.#pages,
            hostName,
          });
        }
        throw rpcError(`Unknown tool ${quote(params.name)}. The tools are ${TOOL_NAMES.join(", ")}`, {
          code: RPC_ERROR.invalidParams,
        });
      default:
        throw rpcError("Method not found", { code: RPC_ERROR.methodNotFound });
    }
  }

  // These guard requests, notifications and tasks, and this server starts none.
  protected assertCapabilityForMethod(): void {}
  protected assertNotificationCapability(): void {}
  protected assertRequestHandlerCapability(): void {}
  protected assertTaskCapability(): void {}
  protected assertTaskHandlerCapability(): void {}
}

function rpcError(message: string, fields: { code: number; data?: unknown }): Error {
  return Object.assign(new Error(message), fields);
}
