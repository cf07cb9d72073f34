// The least that a Deno program can do for a query: one bare fetch.
const params = { name: "query_decision", arguments: { question: Deno.args[0] } };
const response = await fetch(Deno.env.get("RITHMO_MCP_URL"), {
  method: "POST",
  headers: {
    "authorization": `Bearer ${Deno.env.get("RITHMO_MCP_TOKEN")}`,
    "content-type": "application/json",
  },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
});
console.log(JSON.stringify((await response.json()).result.structuredContent, null, 2));
