/** What a client needs to reach a record. */
export const TOKEN_VARIABLE = "RITHMO_MCP_TOKEN";
export const URL_VARIABLE = "RITHMO_MCP_URL";
export const HOSTED_URL = "https://app.rithmo.ai/api/mcp";
export const READ_SCOPE = "mcp:read";
/** The organization of the sample decisions. */
export const DEMO_ORGANIZATION = "org_demo";
