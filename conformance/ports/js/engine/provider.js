// Single requests to a style's provider: the checks on each reply, and whether money may have been spent (RESP-5, ERR).
import { firstHolding, texts } from "../wire/select.js";
import { readCredentials } from "./credentials.js";
import { ConnectionError, MediaError, NotJsonError, ReplyError } from "./errors.js";
import { HttpClient, MAX_DEPTH } from "./http.js";
import { asText, canonical, equal, tryParse } from "./json.js";
import { read, stringAt } from "./paths.js";
import { Redactor } from "./redactor.js";
import { mayPass } from "./retry.js";

const isTurnedAway = (status) => status >= 400 && status < 500 && status !== 408;

export class Provider {
  mayBeCharged = false;
  metPassingFault = false;

  constructor(verb, style, { env, clock, maxResponseBytes, maxQuoted }) {
    const { secrets, headersFor } = readCredentials(verb, style, env);
    this.envelope = style.errorEnvelope;
    this.entry = style.verbs?.[verb];
    this.isWire = this.entry?.params !== undefined;
    this.redactor = new Redactor(secrets, maxQuoted);
    this.http = new HttpClient({ verb, headersFor, redactor: this.redactor, clock, maxResponseBytes });
  }

  /** Sends a request that is not paid for. A 2xx reply goes to `request.read`, by default `json`. */
  async ask(request, { signal }) {
    try {
      const { reply } = await this.http.open({ ...request, signal });
      return await this.#read(request, reply);
    } catch (error) {
      this.metPassingFault ||= !signal.aborted && mayPass(error);
      throw error;
    }
  }

  /** Sends a request that is paid for, once. */
  async start(request, { signal }) {
    const chargedBefore = this.mayBeCharged;
    const onConnect = () => (this.mayBeCharged = true);
    this.http.receipts.clear();
    let opened;
    try {
      opened = await this.http.open({ ...request, signal, onConnect });
      return await this.#read(request, opened.reply);
    } catch (error) {
      if (error instanceof ReplyError && !error.mayBeCharged && (!error.status || isTurnedAway(error.status))) {
        this.mayBeCharged = chargedBefore || opened.redirected;
      }
      if (!this.mayBeCharged && (error.status === 429 || error instanceof ConnectionError)) error.transient = !error.lasts && error.code !== "refused";
      throw error;
    }
  }

  json = async (reply) => {
    const json = await this.http.json(reply, this.isWire);
    const code = this.envelope && read(json, this.envelope.codePath);
    if (code === undefined || this.envelope.okValues.some((ok) => equal(ok, code))) return json;
    const parts = [asText(code) ?? canonical(code), stringAt(json, this.envelope.messagePath)];
    throw new ReplyError(`API error ${parts.map((part) => this.redactor.quote(part)).join(": ")}`, { json });
  };

  /** Takes any body but an envelope error. */
  anything = (reply) =>
    this.json(reply).catch((error) => {
      if (!(error instanceof NotJsonError)) throw error;
    });

  async #read({ read = this.json, accepts }, reply) {
    try {
      if (reply.statusCode >= 200 && reply.statusCode <= 299) return await read(reply);
      throw await this.http.statusError(reply);
    } catch (error) {
      this.weigh(error);
      if (error.isPending && accepts && error instanceof ReplyError && !error.retryAfterMs) return error.json;
      throw error;
    }
  }

  /** Corrects an error by the body of the reply that caused it (JOB-3, JOB-25 to JOB-27). */
  weigh(error) {
    if (!(error instanceof MediaError) || !this.isWire || this.http.receipts.latest.size > 2 ** 20) return;
    const json = error.json ?? tryParse(String(this.http.receipts.latest.bytes), MAX_DEPTH);
    const { refused, pending, costPath } = this.entry;
    if (firstHolding(json, refused)) error.code = "refused";
    else if (firstHolding(json, pending)) Object.defineProperty(error, "isPending", { value: true });
    if (error.isPending || texts(json, costPath).some((cost) => cost > 0)) this.mayBeCharged = error.mayBeCharged = true;
  }
}
