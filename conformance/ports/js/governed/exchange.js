// The one request of an invocation, and the checks on its reply (ASK-3 to ASK-6, STREAM).
import { has, PNG_SIGNATURE } from "../bytes/match.js";
import { isCutShort } from "../download/ending.js";
import { spool } from "../download/folder.js";
import { essenceOf } from "../download/label.js";
import { Provider } from "../engine/provider.js";
import { inputFile } from "../wire/inputs.js";
import { readParams } from "../wire/params.js";
import { buildRequest } from "../wire/step.js";
import { Files, Scope } from "../wire/template.js";
import { Fault } from "./outcomes.js";

const CONNECT_MS = 10_000;
const SIGNATURE_BYTES = 12;
const STATUS_REASONS = { 400: "rejected", 401: "permission", 403: "permission", 422: "rejected" };
const MEDIA = {
  image: { mediaType: "image/png", isSignature: (head) => has(head, 0, PNG_SIGNATURE) },
  video: { mediaType: "video/mp4", isSignature: (head) => head.readUInt32BE(0) >= 12 && has(head, 4, "ftyp") },
};

export class Exchange {
  constructor(offer, options) {
    Object.assign(this, { offer, clock: options.clock }, MEDIA[offer.verb]);
    try {
      this.http = new Provider(offer.verb, offer.style, options).http;
    } catch {
      throw new Fault("tool.media.permission");
    }
  }

  request({ prompt, size, seed, duration_seconds: seconds }, references) {
    const { verb, style, limits } = this.offer;
    const entry = style.verbs[verb];
    const [width, height] = size.split("x").map(Number);
    const args = { prompt, width, height, seed, seconds };
    const { params } = limits.references;
    const filesOf = {};
    for (const [position, { mediaType, bytes }] of references.entries()) {
      const parameter = params[position] ?? params.at(-1);
      const files = (filesOf[parameter] ??= []);
      files.push(inputFile({ parameter, index: files.length, form: entry.params[parameter].file }, mediaType, bytes));
      args[parameter] = files[0]; // Only to choose the start. A canonical argument may not be a list (CHECK-2).
    }
    try {
      const { step, values } = readParams(verb, entry, args);
      for (const [name, { file }] of Object.entries(entry.params))
        if (file) values[name] = new Files(filesOf[name] ?? []);
      const request = buildRequest(step, new Scope(verb, values, "invalid_argument"), style);
      return { ...request, headers: [...request.headers, ["Accept-Encoding", "identity"]], follows: false };
    } catch {
      throw new Fault("tool.arguments_invalid");
    }
  }

  /** Sends the request, and writes the file at `path`. Gives `{mediaType, sizeBytes, sha256}`. */
  async send(request, { signal, expire }, path) {
    const stopTimer = this.clock.after(CONNECT_MS, expire);
    const { reply } = await this.http
      .open({ ...request, signal, onConnect: stopTimer })
      .catch(() => Promise.reject(new Fault("tool.media.transport")))
      .finally(stopTimer);
    try {
      this.#checkHead(reply);
      const { sizeBytes, sha256 } = await spool(path, this.#checkedBody(reply));
      if (isCutShort(this.mediaType, path)) throw new Fault("tool.media.invalid");
      return { mediaType: this.mediaType, sizeBytes, sha256 };
    } finally {
      reply.destroy();
    }
  }

  #checkHead({
    statusCode,
    headers: { "content-type": label = "", "content-encoding": encoding = "identity", "content-length": length },
  }) {
    if (statusCode !== 200) throw new Fault(`tool.media.${STATUS_REASONS[statusCode] ?? "upstream"}`);
    if (essenceOf(label) !== this.mediaType || encoding.toLowerCase() !== "identity" || Number(length) === 0)
      throw new Fault("tool.media.invalid");
  }

  async *#checkedBody(reply) {
    let head = Buffer.alloc(0);
    try {
      for await (const chunk of this.http.chunks(reply, this.offer.limits.maxBytes)) {
        if (head.length < SIGNATURE_BYTES) head = Buffer.concat([head, chunk.subarray(0, SIGNATURE_BYTES)]);
        if (head.length >= SIGNATURE_BYTES && !this.isSignature(head)) throw new Fault("tool.media.invalid");
        yield chunk;
      }
    } catch (error) {
      throw new Fault(error.code === "too_large" ? "tool.media.too_large" : "tool.media.invalid");
    }
    if (head.length < SIGNATURE_BYTES) throw new Fault("tool.media.invalid");
  }
}
