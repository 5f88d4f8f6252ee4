/** The clock of one call, which only the harness moves (CLOCK-1 to CLOCK-4). It stands in for `realClock`. */
export class HarnessClock {
  #nowMs = 0;
  #timers = new Set();
  #wake;
  #send;

  constructor(send) {
    this.#send = send;
  }

  now() {
    return this.#nowMs;
  }

  date() {
    return Date.UTC(2030, 0, 1) + this.#nowMs;
  }

  /** The harness answers at once, so there is no wait for a signal to cut short. */
  sleep(ms) {
    this.#send({ type: "sleep", ms });
    return new Promise((resolve) => (this.#wake = resolve));
  }

  after(ms, fire) {
    const timer = { atMs: this.#nowMs + ms, fire };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  advance(nowMs) {
    this.#nowMs = nowMs;
    for (const timer of this.#timers) {
      if (timer.atMs > nowMs) continue;
      this.#timers.delete(timer);
      timer.fire();
    }
    if (this.#wake) this.#wake();
    else this.#send({ type: "ack" });
    this.#wake = undefined;
  }
}
