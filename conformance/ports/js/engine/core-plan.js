// An entry in `core` form: the requests that it makes, and what its replies mean (ARG, REQ, POLL, RESULT).
// In a plan's methods, `job` is the Call, for the id and the redactor.
import { checkArguments } from "./arguments.js";
import { MediaError } from "./errors.js";
import { linkedFile } from "./files.js";
import { jsonBody } from "./http.js";
import { asText, clone } from "./json.js";
import { read, stringAt, write } from "./paths.js";
import { encodeSegment, onBase, parseUrl } from "./url.js";

export class CorePlan {
  captureNames = [];

  constructor(verb, style) {
    Object.assign(this, { verb, style, entry: style.verbs[verb], mapped: style.verbs[verb].args });
  }

  /** Checks the arguments. Gives a *draft*: a function that gives the start request. */
  prepare(args, { providerOptions }) {
    const body = clone(this.entry.defaults ?? {});
    for (const name of checkArguments(this.verb, this.mapped, args)) write(body, this.mapped[name], clone(args[name]));
    const { method = "POST", path } = this.entry.start;
    return () => ({ ...this.#request(method, path), body: jsonBody(Object.assign(body, providerOptions)) });
  }

  /** The request of the step `poll` or `cancel`. */
  request(step, job) {
    const { method = step === "cancel" ? "POST" : "GET", path } = this.entry[step];
    return this.#request(method, path.replaceAll("{id}", encodeSegment(job.jobId)));
  }

  /** POLL-2. */
  startState() {
    return {};
  }

  /** `{status, done?, failure?}`, where `failure` is the error that ends the call. */
  pollState(reply, job) {
    const { statusPath, errorPath, done = [], failed = [] } = this.entry.poll;
    const status = asText(read(reply, statusPath)) ?? "";
    if (done.includes(status)) return { status, done: true };
    if (!failed.includes(status)) return { status };
    const reason = job.redactor.quote(stringAt(reply, errorPath));
    const message = `${job.subject} ${job.redactor.hide(status)}${reason && `: ${reason}`}`;
    return { status, failure: new MediaError("job_failed", message) };
  }

  /** `{files, text?}`. */
  output(reply) {
    const { kind, resultPath } = this.entry;
    const value = read(reply, resultPath);
    if (kind === "text") {
      const text = asText(value);
      if (text !== undefined) return { files: [], text };
    } else {
      const urls = [value].flat(Infinity).filter((url) => typeof url === "string" && url !== "");
      if (urls.length > 0) return { files: urls.map((url) => linkedFile(kind, url)) };
    }
    throw new MediaError("no_result", `${this.verb}: no result at ${resultPath}`);
  }

  #request(method, path) {
    return { method: method.toUpperCase(), url: parseUrl(onBase(this.style.baseUrl, path)) };
  }
}
