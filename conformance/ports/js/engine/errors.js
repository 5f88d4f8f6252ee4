/** A failure, with the fields of ERR-1. */
export class MediaError extends Error {
  transient = false;
  mayBeCharged = false;

  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** A connection that could not be made, or that broke. */
export class ConnectionError extends MediaError {
  constructor(message) {
    super("transport", message);
  }
}

/** A reply with a status that is not the one wanted (RESP-1). */
export class HttpError extends MediaError {
  #reply;

  constructor(reply, quotedBody) {
    super("provider_error", `HTTP ${reply.statusCode}: ${quotedBody}`);
    this.#reply = reply;
  }

  get status() {
    return this.#reply.statusCode;
  }

  get retryAfterMs() {
    const seconds = this.#reply.headers["retry-after"] ?? "";
    return /^\d+$/.test(seconds) ? seconds * 1000 : 0;
  }
}
