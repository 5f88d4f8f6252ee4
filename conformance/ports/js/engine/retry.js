// Which faults may pass, and how long to wait for that (RETRY, FETCH-4).
import { ConnectionError, CutShortError, NotJsonError } from "./errors.js";

const MIN_TRIES = 5;
const MAX_PAUSE_MS = 15_000;
const MAX_OUTAGE_MS = 90_000;
export const PAUSES_FOR_SOMETHING_NEW_MS = [500, 1000, 2000];
const HTTP_DATE = /^[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT$/;

export const mayPass = (error) => error.code !== "refused" && !error.isPending && isTemporary(error);

const isTemporary = (error) =>
  (error instanceof ConnectionError && !error.lasts) ||
  error instanceof NotJsonError ||
  error.status >= 500 ||
  [408, 429].includes(error.status);

/** Repeats `attempt` through passing faults. Never give it a request that is paid for. */
export async function patiently(attempt, deadline, intervalMs, maxTries = Infinity) {
  let outageMs = 0;
  for (let faults = 1; ; faults++) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error) || faults >= maxTries || (faults >= MIN_TRIES && outageMs >= MAX_OUTAGE_MS)) throw error;
      const pauseMs = Math.max(intervalMs, Math.min(intervalMs * 2 ** (faults - 1), MAX_PAUSE_MS));
      outageMs += pauseMs;
      await deadline.wait(Math.max(pauseMs, error.retryAfterMs ?? 0));
    }
  }
}

/** Waits a little for a job or a file that not all of the provider's servers have yet (FETCH-18, JOB-21). */
export async function onceItIsThere(attempt, deadline) {
  for (const pauseMs of PAUSES_FOR_SOMETHING_NEW_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (error.code === "refused" || error.isPending) throw error;
      if (![202, 204, 404].includes(error.status) && !(error instanceof CutShortError)) throw error;
    }
    await deadline.wait(pauseMs);
  }
  return attempt();
}

// Date.parse alone finds a date in almost any text.
const readDate = (text) => (HTTP_DATE.test(text) ? Date.parse(text) : NaN);

export function retryAfterMs({ "retry-after": value, date }, nowMs) {
  if (/^\d+$/.test(value)) return value * 1000;
  return Math.max(0, readDate(value) - (readDate(date) || nowMs)) || 0;
}
