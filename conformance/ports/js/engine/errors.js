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
  #lasts;

  constructor(message, lasts = false) {
    super("transport", message);
    this.#lasts = lasts;
  }

  /** Whether trying again cannot help (ERR-6). */
  get lasts() {
    return this.#lasts;
  }
}

/** A file that is empty, or provably ends early (WHOLE-1). */
export class CutShortError extends MediaError {
  constructor(verb, mimeType) {
    super("invalid_media", `${verb}: the ${mimeType ? `${mimeType} file is cut short` : "file is empty"}`);
  }
}

/** A 2xx reply whose body is empty or not JSON (RESP-3). */
export class NotJsonError extends MediaError {
  #bytes;

  constructor(verb, bytes) {
    super("provider_error", `${verb}: response is not JSON`);
    this.#bytes = bytes;
  }

  get bytes() {
    return this.#bytes;
  }
}

/** A reply that says no: by its `status` (RESP-1), or else by its envelope. It is private, as it may hold a key. */
export class ReplyError extends MediaError {
  #reply;

  constructor(message, reply) {
    super("provider_error", message);
    this.#reply = reply;
  }

  get status() {
    return this.#reply.status;
  }

  get retryAfterMs() {
    return this.#reply.retryAfterMs;
  }

  get lasts() {
    return this.#reply.lasts;
  }

  get json() {
    return this.#reply.json;
  }
}

/** Adds to the message the path of each file that was saved before the fault. */
export function namingSaved(error, files) {
  if (files.length > 0) error.message += ` (saved: ${files.map((file) => file.path).join(", ")})`;
  return error;
}

/** An error as plain data. Anything but a MediaError or a cancellation is a bug, and is logged. */
export function describeError(error) {
  if (error.name === "AbortError") return { code: "cancelled", message: error.message };
  if (error instanceof MediaError) return { ...error, message: error.message };
  console.error(error);
  return { message: String(error) };
}
