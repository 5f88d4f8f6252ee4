// Time: the real clock, and a deadline on any clock (TIME-1 to TIME-4).
import { setTimeout as delay } from "node:timers/promises";

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const realClock = {
  now: () => performance.now(),
  date: () => Date.now(),
  sleep: (ms, signal) => delay(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }),
  after(ms, fire) {
    const timer = setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

/**
 * Runs `work({signal, wait, expire})`. The signal aborts when `ms` have passed, with `timeoutError()` as its reason,
 * or when the caller's signal does. That reason is then what is thrown, whatever the abort made `work` throw.
 */
export async function withDeadline({ clock, ms, callerSignal, timeoutError }, work) {
  const controller = new AbortController();
  const { signal } = controller;
  const expire = () => controller.abort(timeoutError());
  const cancel = () => controller.abort(callerSignal.reason);
  const endMs = clock.now() + ms;

  async function wait(waitMs) {
    signal.throwIfAborted();
    const leftMs = Math.max(0, endMs - clock.now());
    await clock.sleep(Math.min(waitMs, leftMs), signal);
    if (waitMs >= leftMs || clock.now() >= endMs) expire();
    signal.throwIfAborted();
  }

  callerSignal?.throwIfAborted();
  callerSignal?.addEventListener("abort", cancel);
  const disarm = clock.after(ms, expire);
  try {
    return await work({ signal, wait, expire });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    disarm();
    callerSignal?.removeEventListener("abort", cancel);
  }
}
