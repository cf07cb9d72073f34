// What anyone would write to search the feed: bare fetches, one page after another. It prints the latest matches.
const latest = new Map();
for (let page = { cursor: "0_", has_more: true }; page.has_more;) {
  const params = { name: "list_decision_changes", arguments: { since: page.cursor, limit: 200 } };
  const response = await fetch(Deno.env.get("RITHMO_MCP_URL"), {
    method: "POST",
    headers: {
      "authorization": `Bearer ${Deno.env.get("RITHMO_MCP_TOKEN")}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  page = (await response.json()).result.structuredContent;
  for (const change of page.changes) {
    latest.delete(change.decision_id);
    if (change.answer.includes(Deno.args[0])) latest.set(change.decision_id, change);
  }
}
for (const change of [...latest.values()].reverse()) console.log(JSON.stringify(change));
