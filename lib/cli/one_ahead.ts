import { setImmediate } from "node:timers";

/** Asks for the next item while the caller handles this one, and for no more than that. */
export async function* oneAhead<T>(items: AsyncIterator<T>): AsyncGenerator<T> {
  for (let item = await items.next(); !item.done;) {
    const next = items.next();
    // A failure waits its turn, behind the item before it. If the caller leaves first, nobody needs it.
    next.catch(() => {});
    // A request leaves on the event loop's second turn, and the caller's work would keep the loop from turning.
    await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    yield item.value;
    item = await next;
  }
}
