// HTTP for one call: requests, redirects and capped bodies (REQ, REDIR, RESP, CAP).
// This is node:http because fetch rewrites URLs, has time limits of its own, and hides whether it connected.
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip, createInflate } from "node:zlib";
import { ConnectionError, MediaError, NotJsonError, ReplyError } from "./errors.js";
import { parse, stringify, tryParse } from "./json.js";
import { Receipts } from "./receipts.js";
import { retryAfterMs } from "./retry.js";
import { resolveUrl } from "./url.js";

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 10;
const INFLATABLE = ["gzip", "x-gzip", "deflate"];
const ENCODINGS = [...INFLATABLE, "br", "zstd", "compress"];
const NO_CREDIT =
  /insufficient.(quota|credit|balance|funds)|quota_exceeded|billing_(hard_limit|not_active)|spending limit|credits are depleted|credit balance|out of credit|per.?day|daily (quota|limit)/i;
const TLS_REFUSAL = /CERT|UNABLE_TO_VERIFY|^EPROTO$/;
export const MAX_DEPTH = 200;
const MAX_VALUES = 1_000_000;

export const jsonBody = (value) => Buffer.from(stringify(value));
const withoutBom = (text) => text.replace(/^\uFEFF/, "");

export class HttpClient {
  receipts = new Receipts();

  constructor({ verb, headersFor, redactor, clock, maxResponseBytes = 64 * 2 ** 20 }) {
    Object.assign(this, { verb, headersFor, redactor, clock, maxResponseBytes });
  }

  /**
   * Follows redirects, unless `follows` is false, and gives the last reply with its body unread. `guard(site)` may
   * refuse a hop, or give the DNS lookup to use for it. `onConnect()` says that the request may have arrived. An
   * `anonymous` request has none of the style's headers, and a `contentType` wins over the style's.
   */
  async open(request) {
    for (let hops = 0; ; hops++) {
      const reply = await this.#send(request);
      this.receipts.add(request.url.site.origin + request.url.target, reply);
      const { location } = reply.headers;
      if (!REDIRECTS.includes(reply.statusCode) || !location || request.follows === false)
        return { reply, redirected: hops > 0 };
      reply.destroy();
      if (hops === MAX_REDIRECTS) throw new MediaError("provider_error", `${this.verb}: too many redirects`);
      // Node reads a header as Latin-1.
      const url = resolveUrl(Buffer.from(location, "latin1").toString(), request.url);
      if (!url) throw new MediaError("transport", `${this.verb}: redirected to something that is not an http(s) URL`);
      const becomesGet = reply.statusCode <= 303 && request.method !== "HEAD";
      request = { ...request, url, ...(becomesGet && { method: "GET", body: undefined }) };
    }
  }

  #send({ url, method, headers, anonymous, body, contentType, signal, guard, onConnect = () => {} }) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const secure = url.site.protocol === "https:";
      // With no agent each request has a new connection, so none can fail for being stale.
      const options = { method, path: url.target, signal, agent: false, lookup: guard?.(url.site) };
      let reply;
      const request = (secure ? https : http).request(url.site.origin, options, (head) => resolve((reply = head)));
      request.on("error", (error) => {
        // Node would let the body end as if it were whole, where the reply has no length.
        if (signal.aborted || !reply?.complete) reply?.destroy(error);
        reject(this.#broken(error));
      });
      request.on("socket", (socket) => socket.once(secure ? "secureConnect" : "connect", onConnect));
      request.setHeader("Content-Type", "application/json");
      if (!anonymous) for (const [name, value] of this.headersFor(url.site, headers)) request.setHeader(name, value);
      if (contentType) request.setHeader("Content-Type", contentType);
      if (body) request.setHeader("Content-Length", body.length);
      else request.removeHeader("Content-Type");
      request.end(body);
    });
  }

  /** The body, inflated, piece by piece. Its receipt keeps it, up to `maxKept` bytes. */
  async *chunks(reply, maxBytes, maxKept = 0) {
    const receipt = this.receipts.latest;
    const tooLarge = () => new MediaError("too_large", `${this.verb}: response is larger than ${maxBytes} bytes`);
    const named = reply.headers["content-encoding"]?.toLowerCase().split(/\s*,\s*/) ?? [];
    const encodings = named.filter((name) => ENCODINGS.includes(name));
    const gzipped = encodings.length === 1 && INFLATABLE.includes(encodings[0]);
    const inflater = encodings[0] === "deflate" ? createInflate : createGunzip;
    let size = 0;
    try {
      if (!gzipped && encodings.length > 0 && reply.statusCode <= 299)
        throw new MediaError("provider_error", `${this.verb}: cannot decode Content-Encoding ${encodings.slice(0, 5)}`);
      if (!gzipped && Number(reply.headers["content-length"]) > maxBytes) throw tooLarge();
      for await (const chunk of gzipped ? pipeline(reply, inflater(), () => {}) : reply) {
        size += chunk.length;
        if (size > maxBytes) throw tooLarge();
        receipt.keep(chunk, maxKept);
        yield chunk;
      }
    } catch (error) {
      if (error.code === "too_large") receipt.truncate();
      throw this.#broken(error);
    } finally {
      reply.destroy();
    }
  }

  bytes(reply, maxBytes = this.maxResponseBytes) {
    return buffer(this.chunks(reply, maxBytes, maxBytes));
  }

  async json(reply, isLenient) {
    const bytes = await this.bytes(reply);
    const text = String(bytes);
    try {
      return parse(withoutBom(text), MAX_DEPTH, MAX_VALUES, isLenient);
    } catch (error) {
      if (error instanceof RangeError) throw new MediaError("too_large", `${this.verb}: response is ${error.message}`);
      throw new NotJsonError(this.verb, bytes);
    }
  }

  async statusError(reply) {
    const text = String(await this.bytes(reply));
    return new ReplyError(`HTTP ${reply.statusCode}: ${this.redactor.quote(text)}`, {
      status: reply.statusCode,
      lasts: NO_CREDIT.test(text.slice(0, 4096)),
      retryAfterMs: retryAfterMs(reply.headers, this.clock.date()),
      json: tryParse(withoutBom(text), MAX_DEPTH, MAX_VALUES),
    });
  }

  #broken(error) {
    if (error instanceof MediaError) return error;
    const reason = this.redactor.quote(error.message || error.code);
    return new ConnectionError(`${this.verb}: connection failed: ${reason}`, TLS_REFUSAL.test(error.code));
  }
}
