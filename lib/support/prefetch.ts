/** Requests the next item while the caller handles the current one, and no more than that. */
export async function* prefetch<T>(items: AsyncIterator<T>): AsyncGenerator<T> {
  for (let item = await items.next(); !item.done;) {
    const next = items.next();
    // A failure is thrown after the item before it. If the caller stops first, nobody needs it.
    next.catch(() => {});
    yield item.value;
    item = await next;
  }
}
