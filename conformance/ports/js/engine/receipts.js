// The replies that came since a start was sent, for an error to hand back (PAID-3).
import { isUtf8 } from "node:buffer";

const KEPT_AT_EACH_END = 16;
const KEPT_PAST_A_LIMIT = 2 ** 16;

class Receipt {
  chunks = [];
  size = 0;
  truncated = false;

  constructor(url, { statusCode, headers: { "set-cookie": _, ...headers } }) {
    Object.assign(this, { url, status: statusCode, headers });
  }

  keep(chunk, limit) {
    if (this.truncated) return;
    this.chunks.push(chunk);
    if ((this.size += chunk.length) > limit) this.truncate();
  }

  truncate() {
    this.truncated = true;
    this.chunks = [Buffer.concat(this.chunks, Math.min(this.size, KEPT_PAST_A_LIMIT))];
  }

  get bytes() {
    return Buffer.concat(this.chunks);
  }

  show(redactor) {
    const { bytes } = this;
    const headers = Object.entries(this.headers).map(([name, value]) => [name, redactor.hide(String(value))]);
    const content = isUtf8(bytes)
      ? { body: redactor.hideInPayload(String(bytes)) }
      : { data: Buffer.from(redactor.hideInPayload(bytes.toString("latin1")), "latin1").toString("base64") };
    const shown = { url: redactor.hide(this.url), status: this.status, headers: Object.fromEntries(headers) };
    return { ...shown, ...content, ...(this.truncated && { truncated: true }) };
  }
}

export class Receipts {
  #kept = [];

  get latest() {
    return this.#kept.at(-1);
  }

  add(url, reply) {
    this.#kept = this.#kept.filter((each) => each.url !== url || each.status !== reply.statusCode);
    this.#kept.splice(KEPT_AT_EACH_END, this.#kept.length - 2 * KEPT_AT_EACH_END + 1);
    this.#kept.push(new Receipt(url, reply));
  }

  /** For a reply that has become a result. */
  dropLatest() {
    this.#kept.pop();
  }

  clear() {
    this.#kept = [];
  }

  /** The field of an error, if there is anything to show. */
  field(redactor) {
    return this.#kept.length > 0 && { replies: this.#kept.map((each) => each.show(redactor)) };
  }
}
