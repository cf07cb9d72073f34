import config from "../../deno.json" with { type: "json" };

/** How the program introduces itself: to users, to the endpoint and to MCP hosts. */
export const PRODUCT: { name: string; version: string } = { name: "decisionscope", version: config.version };
