// The life of one job, from its start to its final reply, for a plan of either form (ID, POLL, TIME, HANDLE, STOP, JOB).
import { withDeadline } from "./deadline.js";
import { MediaError } from "./errors.js";
import { isJobId, makeHandle } from "./handle.js";
import { isWhole } from "./json.js";
import { read } from "./paths.js";
import { Provider } from "./provider.js";
import { whenReady } from "./pending.js";
import { onceItIsThere, patiently } from "./retry.js";

export const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_INTERVAL_MS = 5000;

const positiveOr = (ms, fallback) => (ms > 0 ? Number(ms) : fallback);

export class Call {
  /** With a `handle`, the job is one that was started before. */
  constructor(plan, options, handle) {
    const { verb, style, entry } = plan;
    const provider = new Provider(verb, style, options);
    const { http, redactor } = provider;
    Object.assign(this, { plan, verb, style, entry, options, provider, http, redactor });
    this.jobId = handle?.jobId;
    this.captures = handle?.captures ?? {};
    this.intervalMs = positiveOr(entry.poll?.intervalMs, DEFAULT_INTERVAL_MS);
    this.timeoutMs = positiveOr(entry.poll?.timeoutMs, DEFAULT_TIMEOUT_MS);
  }

  /** How a message about this call starts. */
  get subject() {
    return this.jobId ? `job ${this.redactor.hide(this.jobId)}` : `${this.verb}:`;
  }

  /** Gives the reply that holds the result, and the final status. */
  run(draft) {
    return this.#conclude(async (deadline) => {
      const request = await draft(this, deadline);
      const reply = await this.#start(request, deadline);
      const { status, done, failure } = this.plan.startState(reply, this);
      if (failure) throw failure;
      if (this.entry.mode === "sync") return { reply, status: "completed" };
      const why = () => this.plan.explain?.(reply, this) ?? "";
      if (!this.jobId) throw new MediaError("provider_error", `${this.verb}: no job id at ${this.entry.idPath}${why()}`);
      if (done) return { reply, status };
      return this.#awaitJob(deadline);
    });
  }

  resume() {
    return this.#conclude((deadline) => this.#awaitJob(deadline));
  }

  cancel() {
    if (!this.entry.cancel) throw new MediaError("invalid_argument", `${this.verb}: this style cannot cancel a job`);
    return this.within(this.timeoutMs, async (deadline) => {
      const { status, done, failure } = await this.#poll(deadline);
      const cancelled = !done && !failure;
      if (cancelled)
        await this.provider.ask({ ...this.plan.request("cancel", this), read: this.provider.anything }, deadline);
      return { cancelled, status: this.redactor.hide(status) };
    });
  }

  /** The final reply once more, if there is one to be had (FETCH-5). */
  async refresh(deadline) {
    if (this.entry.result) return this.#fetch("result", deadline);
    if (!this.jobId) return undefined;
    const { reply, done } = await this.#poll(deadline);
    return done ? reply : undefined;
  }

  within(ms, work) {
    const { clock, signal: callerSignal } = this.options;
    const timeoutError = () => new MediaError("timeout", `${this.subject} timed out after ${ms}ms`);
    return withDeadline({ clock, ms, callerSignal, timeoutError }, work);
  }

  #conclude(reachEnd) {
    return this.within(this.timeoutMs, async (deadline) => {
      const end = await reachEnd(deadline);
      return this.entry.result ? { ...end, reply: await this.#fetch("result", deadline) } : end;
    });
  }

  async #start(request, deadline) {
    const reply = await this.provider.start(request, deadline);
    this.captures = request.capture?.(reply) ?? {};
    const id = this.entry.mode === "async" ? read(reply, this.entry.idPath) : undefined;
    if (isWhole(id) || isJobId(id)) {
      this.jobId = String(id);
      this.options.onEvent?.({ name: "job.started", handle: makeHandle(this) });
    }
    return reply;
  }

  async #awaitJob(deadline) {
    const { verb, redactor } = this;
    for (;;) {
      await deadline.wait(this.intervalMs);
      const { reply, status, done, failure } = await this.#round(deadline);
      this.options.onProgress?.({ verb, jobId: redactor.hide(this.jobId), status: redactor.hide(status) });
      if (failure) throw failure;
      if (done) return { reply, status };
    }
  }

  /** A poll, and with `queue` a check that the job is not lost (JOB-6). */
  async #round(deadline) {
    const hasEnded = ({ done, failure }) => done || failure;
    const state = await this.#poll(deadline);
    if (hasEnded(state) || !this.entry.queue || this.plan.isQueued(await this.#fetch("queue", deadline), this))
      return state;
    const again = await this.#poll(deadline);
    return hasEnded(again)
      ? again
      : { ...again, failure: new MediaError("job_failed", `${this.subject} was lost by the provider`) };
  }

  async #poll(deadline) {
    const reply = await this.#fetch("poll", deadline);
    return { reply, ...this.plan.pollState(reply, this) };
  }

  #fetch(step, deadline) {
    const fetch = () => whenReady(() => this.#send(step, deadline), deadline, this.intervalMs);
    return this.entry.params && step !== "queue" ? onceItIsThere(fetch, deadline) : fetch();
  }

  /** Sends a step that is safe to repeat. */
  #send(step, deadline) {
    const request = this.plan.request(step, this);
    const ask = () => this.provider.ask(request, deadline);
    return patiently(ask, deadline, this.intervalMs);
  }
}
