/** The scripted model makes one call. This joins its replies, to give a model several calls in one turn. */
import { type Call, startModel } from "../../shared/acceptance/scripted_model.ts";

/** The reply to `request`, which has been sent to `path`. Gemini's API takes only a single call. */
export async function replyWithCalls(calls: Call[], path: string, request: string): Promise<Response> {
  // Without the earlier results, the scripted model makes its call again.
  const body = JSON.stringify({ tools: JSON.parse(request).tools });
  const [first, ...others] = await Promise.all(calls.map(async (call, index) => {
    using model = startModel(call);
    const text = await (await fetch(model.url + path, { method: "POST", body })).text();
    const id = `"call_${crypto.randomUUID().replaceAll("-", "")}"`;
    return text.replace(/"[tc]1"/, id).replaceAll('"index":0', `"index":${index}`).split(/(?<=\n\n)/);
  }));
  const isOfCall = (event: string) => /^event: (content_block|response\.output_item)/.test(event);
  const events = first.toSpliced(first.findLastIndex(isOfCall) + 1, 0, ...others.flat().filter(isOfCall));
  return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
}
