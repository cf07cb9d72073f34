// The least that a Deno program can do: one bare fetch for `query QUESTION`, or a bare paging loop for `drain`.
async function call(name, args) {
  const response = await fetch(Deno.env.get("RITHMO_MCP_URL"), {
    method: "POST",
    headers: {
      "authorization": `Bearer ${Deno.env.get("RITHMO_MCP_TOKEN")}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
  return (await response.json()).result.structuredContent;
}

if (Deno.args[0] === "query") {
  console.log(JSON.stringify(await call("query_decision", { question: Deno.args[1] }), null, 2));
} else {
  for (let page = { cursor: "0_", has_more: true }; page.has_more;) {
    page = await call("list_decision_changes", { since: page.cursor, limit: 200 });
    if (page.changes.length > 0) {
      console.log(page.changes.map((change) => JSON.stringify({ change })).join("\n"));
    }
  }
}
