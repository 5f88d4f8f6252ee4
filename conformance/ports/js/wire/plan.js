// A wire entry: the requests that it makes, and what its replies mean (INPUT-6, INPUT-7, JOB).
// It has the methods of CorePlan.
import { addressGuard } from "../download/guard.js";
import { isWholeMedia, receiveBody, withMedia } from "../download/inline.js";
import { MediaError, NotJsonError } from "../engine/errors.js";
import { fitsHandle } from "../engine/handle.js";
import { sortedKeys } from "../engine/json.js";
import { checkOptionValues } from "../engine/options.js";
import { absolute } from "../engine/url.js";
import { Input } from "./inputs.js";
import { readOutput, unreadItems } from "./output.js";
import { readParams } from "./params.js";
import { capture, firstHolding, reasonsIn, texts } from "./select.js";
import { slotsIn } from "./slots.js";
import { addressOf, buildRequest } from "./step.js";
import { captureNames } from "./style.js";
import { Files, Scope } from "./template.js";

export class WirePlan {
  constructor(verb, style) {
    const entry = style.verbs[verb];
    Object.assign(this, { verb, style, entry, mapped: entry.params, captureNames: captureNames(entry) });
  }

  /** Checks the arguments and reads the local files. The draft then fetches and uploads. */
  async prepare(args, options) {
    const { verb, mapped } = this;
    const { step, values, given } = readParams(verb, this.entry, args, options.variant);
    checkOptionValues(verb, options.providerOptions, this.entry.optionValues);
    const inputs = new Map();
    for (const name of sortedKeys(mapped).filter((each) => mapped[each].file)) {
      inputs.set(name, await Input.readAll(verb, name, mapped[name], values[name], options));
    }
    const build = (code) => {
      for (const [name, list] of inputs) values[name] = new Files(list.map((input) => input.file));
      const settings = { baseUrl: this.style.baseUrl, providerOptions: options.providerOptions, given };
      const scope = new Scope(verb, values, code);
      const request = buildRequest(step, scope, settings);
      for (const { name } of slotsIn(Object.keys(step.set ?? {}))) scope.filled.add(name);
      const dropped = given.find((name) => values[name] != null && !scope.filled.has(name));
      return dropped ? scope.refuse(`argument "${dropped}" is not supported with these other arguments`) : request;
    };
    // Tried now, so that what can be refused with no request is. A fault that shows only later came from a reply.
    build("invalid_argument");
    return async (call, deadline) => {
      await this.#handOver([...inputs.values()].flat(), call, deadline);
      return {
        ...build("provider_error"),
        ...this.#reading(call, !this.entry.result),
        accepts: !this.entry.output.body || this.entry.result,
        capture: (reply) => {
          const condition = firstHolding(reply, this.entry.partlyFailed);
          const fault = condition && this.#reason(reply, condition, call);
          return { ...capture(reply, step.capture, fitsHandle), ...(fault && { _fault: fault }) };
        },
      };
    };
  }

  /** The request of the step `poll`, `queue`, `result` or `cancel`. */
  request(name, job) {
    const request = this.#build(this.entry[name], this.#scope(job), job, name === "cancel" ? "POST" : "GET");
    const reading = this.#reading(job, name === "result");
    if (name === "poll" && this.entry.poll.emptyOn) {
      const mayBeEmpty = (reply) => this.entry.poll.emptyOn.includes(reply.statusCode);
      const { read } = reading;
      reading.read = (reply) =>
        read(reply).catch((error) => {
          if (!(error instanceof NotJsonError && mayBeEmpty(reply))) throw error;
        });
    }
    if (name === "result" && !this.entry.output.body) {
      const { read } = reading;
      reading.read = async (reply) => {
        const json = await read(reply);
        if (firstHolding(json, this.entry.pending)) throw new MediaError("provider_error", `${this.verb}: not ready yet`);
        return json;
      };
    }
    return { ...request, ...reading, accepts: name === "poll" };
  }

  startState(reply, job) {
    return this.entry.output.body && !this.entry.result ? {} : this.pollState(reply, job);
  }

  pollState(reply, job) {
    const failure = this.#failure(reply, job, { ifEmpty: false });
    const done = !failure && firstHolding(reply, this.entry.done, job.jobId) !== undefined;
    const [status = failure ? "failed" : done ? "completed" : "running"] = texts(
      reply,
      this.entry.poll?.statusPath,
      job.jobId,
    );
    return { status, done, failure };
  }

  isQueued(reply, job) {
    return texts(reply, this.entry.queue.idsPath, job.jobId).includes(job.jobId);
  }

  output(reply, job) {
    const { entry, style } = this;
    const linkTo = (item) => addressOf(entry.output.link, this.#scope(job).with({ item }), style.baseUrl);
    const isWhole = (inline) => isWholeMedia(job, inline);
    const locate = (url) => absolute(url, style.baseUrl);
    const failure = this.#failure(reply, job, { ifEmpty: false });
    const output = failure ? undefined : readOutput(entry, reply, job.jobId, linkTo, locate, isWhole);
    if (output?.madeFrom) output.unread = unreadItems(output.madeFrom, job);
    if (output) return output;
    throw (
      failure ??
      this.partialFailure(job) ??
      this.#failure(reply, job, { ifEmpty: true }) ??
      new MediaError("no_result", `${job.subject} gave no result${this.explain(reply, job)}`)
    );
  }

  /** JOB-20. */
  partialFailure({ captures, subject }) {
    return captures._fault && new MediaError("job_failed", `${subject} failed in part: ${captures._fault}`);
  }

  /** What to add to a message that lacks the provider's reason. */
  explain(reply, { redactor }) {
    const reasons = reasonsIn(reply);
    return reasons.length > 0 ? `: ${redactor.quote(reasons.join("; "))}` : "";
  }

  #reason(reply, { path, reasonPath }, { jobId, redactor }) {
    const given = texts(reply, reasonPath, jobId);
    const reasons = new Set([...texts(reply, path, jobId), ...(given.length > 0 ? given : reasonsIn(reply))]);
    return redactor.quote([...reasons].join("; ")) || `see ${path} in the reply`;
  }

  #failure(reply, job, { ifEmpty }) {
    const endings = [
      [this.entry.refused, "refused", "was refused"],
      [this.entry.failed, ...(ifEmpty ? ["no_result", "gave no result"] : ["job_failed", "failed"])],
    ];
    for (const [conditions = [], code, what] of endings) {
      const condition = firstHolding(
        reply,
        conditions.filter((each) => Boolean(each.ifEmpty) === ifEmpty),
        job.jobId,
      );
      if (!condition || (code === "job_failed" && firstHolding(reply, this.entry.pending))) continue;
      return new MediaError(code, `${job.subject} ${what}: ${this.#reason(reply, condition, job)}`);
    }
    return undefined;
  }

  /** How the reply to a step is read (OUT-5, JOB-3). */
  #reading(call, isFinal) {
    const json = (reply) =>
      call.provider.json(reply).catch((error) => {
        if (!(error instanceof NotJsonError)) throw error;
        const kept = reply.statusCode === 206 ? error : withMedia(call, error);
        const text = kept.inline ? "" : String(error.bytes);
        if (text.trim() && !text.includes("\0")) error.message += `: ${call.redactor.quote(text)}`;
        throw kept;
      });
    return {
      read: isFinal && this.entry.output.body ? (reply) => receiveBody(call, reply) : json,
    };
  }

  #scope(job) {
    return new Scope(this.verb, { ...job.captures, id: job.jobId }, "provider_error");
  }

  #build(step, scope, call, method) {
    return {
      ...buildRequest(step, scope, { baseUrl: this.style.baseUrl, method }),
      guard: step.url && addressGuard(call),
    };
  }

  async #handOver(inputs, call, deadline) {
    try {
      for (const input of inputs) await input.fetch(call, deadline);
      for (const { file } of inputs.filter((input) => input.needsUpload))
        file.value = await this.#upload(file, call, deadline);
    } catch (error) {
      if (error.code === "transport" || error.status === 429) error.transient = !error.lasts;
      throw error;
    }
  }

  async #upload(file, call, deadline) {
    let scope = new Scope(this.verb, { file: new Files([{ ...file, value: file }]) }, "provider_error");
    for (const step of this.entry.upload) {
      const read = step.capture ? call.provider.json : call.provider.anything;
      const reply = await call.provider.ask(
        { ...this.#build(step, scope, call), ...this.#reading(call, false), read },
        deadline,
      );
      scope = scope.with(capture(reply, step.capture));
    }
    return scope.values.ref ?? scope.refuse("the upload's reply has no ref");
  }
}
