/** Asks again for as long as the body says "not ready yet" (JOB-26). */
export async function whenReady(attempt, deadline, intervalMs) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.isPending) throw error;
      await deadline.wait(Math.max(intervalMs, error.retryAfterMs ?? 0));
    }
  }
}
