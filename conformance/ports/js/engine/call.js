// One call's talk with its provider: the start, the polls, and the checks on each reply (RESP, ENVELOPE, ID, POLL).
import { readCredentials } from "./credentials.js";
import { realClock, withDeadline } from "./deadline.js";
import { ConnectionError, MediaError } from "./errors.js";
import { HttpClient } from "./http.js";
import { asText, canonical, equal, isWhole, parse, stringify } from "./json.js";
import { read } from "./paths.js";
import { Redactor } from "./redactor.js";
import { encodeSegment, parseUrl } from "./url.js";

export const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_INTERVAL_MS = 5000;
const MAX_DEPTH = 200;

const positiveOr = (ms, fallback) => (ms > 0 ? Number(ms) : fallback);

function stringAt(reply, path) {
  const value = path ? read(reply, path) : undefined;
  return typeof value === "string" ? value : "";
}

export class Call {
  jobId;
  mayBeCharged = false;

  constructor(verb, style, options) {
    const { secrets, headersFor } = readCredentials(verb, style, options.env ?? process.env);
    Object.assign(this, { verb, style, options, entry: style.verbs[verb], redactor: new Redactor(secrets) });
    this.http = new HttpClient({ verb, headersFor, redactor: this.redactor, maxResponseBytes: options.maxResponseBytes });
    this.intervalMs = positiveOr(this.entry.poll?.intervalMs, DEFAULT_INTERVAL_MS);
    this.timeoutMs = positiveOr(this.entry.poll?.timeoutMs, DEFAULT_TIMEOUT_MS);
  }

  /** Gives the reply that holds the result, and the final status. */
  run(body) {
    return this.within(this.timeoutMs, async (deadline) => {
      const reply = await this.#start(body, deadline);
      if (this.entry.mode === "sync") return { reply, status: "completed" };
      this.jobId = this.#readJobId(reply);
      return this.#awaitJob(deadline);
    });
  }

  within(ms, work) {
    const { clock = realClock, signal: callerSignal } = this.options;
    const subject = () => (this.jobId ? this.#jobName() : `${this.verb}:`);
    const timeoutError = () => new MediaError("timeout", `${subject()} timed out after ${ms}ms`);
    return withDeadline({ clock, ms, callerSignal, timeoutError }, work);
  }

  async poll({ signal }) {
    const { method = "GET", path } = this.entry.poll;
    const url = this.#url(path.replaceAll("{id}", encodeSegment(this.jobId)));
    const { reply } = await this.http.open({ url, method: method.toUpperCase(), signal });
    const value = await this.#readJson(reply);
    const error = this.#envelopeError(value);
    if (error) throw error;
    return value;
  }

  async #start(body, { signal }) {
    const { method = "POST", path } = this.entry.start;
    const request = { url: this.#url(path), method: method.toUpperCase(), body: Buffer.from(stringify(body)), signal };
    let status;
    try {
      const { reply, redirected } = await this.http.open({ ...request, onConnect: () => (this.mayBeCharged = true) });
      status = reply.statusCode;
      if (status >= 400 && status < 500 && status !== 408) {
        const refusal = await this.http.statusError(reply);
        this.mayBeCharged = redirected;
        throw refusal;
      }
      const value = await this.#readJson(reply);
      const error = this.#envelopeError(value);
      if (!error) return value;
      this.mayBeCharged = redirected;
      throw error;
    } catch (error) {
      const mayPass = status ? status === 429 : error instanceof ConnectionError;
      if (mayPass && !this.mayBeCharged) error.transient = true;
      throw error;
    }
  }

  async #awaitJob(deadline) {
    const { verb, redactor } = this;
    const { errorPath, done = [], failed = [] } = this.entry.poll;
    for (;;) {
      await deadline.wait(this.intervalMs);
      const reply = await this.poll(deadline);
      const status = this.statusOf(reply);
      this.options.onProgress?.({ verb, jobId: redactor.hide(this.jobId), status: redactor.hide(status) });
      if (done.includes(status)) return { reply, status };
      if (failed.includes(status)) {
        const reason = redactor.quote(stringAt(reply, errorPath));
        throw new MediaError("job_failed", `${this.#jobName()} ${redactor.hide(status)}${reason && `: ${reason}`}`);
      }
    }
  }

  statusOf(reply) {
    return asText(read(reply, this.entry.poll.statusPath)) ?? "";
  }

  async #readJson(reply) {
    if (reply.statusCode < 200 || reply.statusCode > 299) throw await this.http.statusError(reply);
    const text = await this.http.text(reply);
    try {
      return parse(text.replace(/^\uFEFF/, ""), MAX_DEPTH);
    } catch (error) {
      if (error instanceof RangeError) throw new MediaError("too_large", `${this.verb}: response is ${error.message}`);
      throw new MediaError("provider_error", `${this.verb}: response is not JSON`);
    }
  }

  #envelopeError(reply) {
    const envelope = this.style.errorEnvelope;
    const code = envelope && read(reply, envelope.codePath);
    if (code === undefined || envelope.okValues.some((ok) => equal(ok, code))) return undefined;
    const parts = [asText(code) ?? canonical(code), stringAt(reply, envelope.messagePath)];
    return new MediaError("provider_error", `API error ${parts.map((part) => this.redactor.quote(part)).join(": ")}`);
  }

  #readJobId(reply) {
    const id = read(reply, this.entry.idPath);
    if (isWhole(id) || (typeof id === "string" && !["", ".", ".."].includes(id))) return String(id);
    throw new MediaError("provider_error", `${this.verb}: no job id at ${this.entry.idPath}`);
  }

  #jobName() {
    return `job ${this.redactor.hide(this.jobId)}`;
  }

  #url(path) {
    return parseUrl(this.style.baseUrl.replace(/\/+$/, "") + path);
  }
}
