import assert from "node:assert/strict";
import { mock } from "node:test";

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs `work` on a simulated clock, and gives its result with the simulated time that it took. */
export async function onFakeClock(work) {
  const nextTurn = setImmediate;
  mock.timers.enable({ apis: ["setTimeout", "Date"], now: 1e12 });
  const monotonic = mock.method(performance, "now", () => Date.now() - 1e12);
  try {
    let isDone = false;
    const running = work().finally(() => isDone = true);
    running.catch(() => {});
    while (!isDone) {
      await new Promise((resolve) => nextTurn(resolve));
      mock.timers.tick(10);
      assert.ok(Date.now() < 1e12 + 900_000, "it never ended");
    }
    return { value: await running, seconds: (Date.now() - 1e12) / 1000 };
  } finally {
    monotonic.mock.restore();
    mock.timers.reset();
  }
}
