import config from "../../../deno.json" with { type: "json" };
import type { Implementation } from "../../record/protocol.ts";

/** How the program introduces itself: to users, to the endpoint and to MCP hosts. */
export const PRODUCT: Implementation = { name: "decisionscope", version: config.version };
