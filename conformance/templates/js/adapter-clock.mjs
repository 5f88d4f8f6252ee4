// The time of one call, which only the harness moves. A port that does not declare "clock" can ignore this file.
export class Clock {
  #nowMs = 0;
  #timers = new Set();
  #sleepers = [];
  #send;

  constructor(id, send) {
    this.#send = (message) => send({ ...message, id });
  }

  /** In place of performance.now(). Each call starts at 0, which is 2030-01-01T00:00:00Z. */
  nowMs = () => this.#nowMs;

  /** For a wait with no request in flight, as between polls. It may end later than you asked. */
  sleep = (ms) => {
    this.#send({ type: "sleep", ms });
    return new Promise((wake) => this.#sleepers.push(wake));
  };

  /** In place of setTimeout, for a deadline. Returns a function that stops the timer. */
  after = (ms, fire) => {
    const timer = { atMs: this.#nowMs + ms, fire };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  };

  /** Takes a `time` message. It works on after the call's result, so that work which the port leaves running shows. */
  moveTo(nowMs) {
    this.#nowMs = nowMs;
    const wake = this.#sleepers.shift(); // first, since a sleep that a timer starts gets an answer of its own
    const due = [...this.#timers].filter((timer) => timer.atMs <= nowMs).sort((a, b) => a.atMs - b.atMs);
    for (const timer of due) if (this.#timers.delete(timer)) timer.fire();
    if (wake) wake();
    else this.#send({ type: "ack" });
  }
}
