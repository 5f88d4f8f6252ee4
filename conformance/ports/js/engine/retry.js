// Which faults may pass, and how long to wait for that (RETRY, FETCH-4).
import { ConnectionError, NotJsonError } from "./errors.js";

const MAX_FAULTS = 5;
const HTTP_DATE = /^[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT$/;

const mayPass = (error) =>
  error instanceof ConnectionError ||
  error instanceof NotJsonError ||
  error.status >= 500 ||
  [408, 429].includes(error.status);

/** Repeats `attempt` through passing faults. Never give it a request that is paid for. */
export async function patiently(attempt, deadline, intervalMs) {
  for (let faults = 1; ; faults++) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error) || faults >= MAX_FAULTS) throw error;
      await deadline.wait(Math.max(intervalMs, error.retryAfterMs ?? 0));
    }
  }
}

// Date.parse alone finds a date in almost any text.
const readDate = (text) => (HTTP_DATE.test(text) ? Date.parse(text) : NaN);

export function retryAfterMs({ "retry-after": value, date }, nowMs) {
  if (/^\d+$/.test(value)) return value * 1000;
  return Math.max(0, readDate(value) - (readDate(date) || nowMs)) || 0;
}
