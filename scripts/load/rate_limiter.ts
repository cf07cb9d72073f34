/** Lets `perSecond` requests through in each second, and gives the others a 429. */
export function rateLimiter(
  { perSecond, saysWhen }: { perSecond: number; saysWhen: boolean },
): () => Response | undefined {
  let window = { endsAt: 0, requests: 0 };
  return () => {
    if (Date.now() >= window.endsAt) window = { endsAt: Date.now() + 1000, requests: 0 };
    if (++window.requests <= perSecond) return undefined;
    return new Response(null, { status: 429, headers: saysWhen ? { "retry-after": "1" } : {} });
  };
}
