// Reads and fetches input files (INPUT-1 to INPUT-5).
import { readFile, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { EXTENSIONS, validate } from "../bytes/sniff.js";
import { confine } from "../download/confine.js";
import { decodeDataUri, isDataUri } from "../download/data-uri.js";
import { addressGuard } from "../download/guard.js";
import { badArgument } from "../engine/arguments.js";
import { MediaError } from "../engine/errors.js";
import { isHttp, parseUrl } from "../engine/url.js";

const MAX_INPUTS = 32;
const DEFAULT_MAX_BYTES = 100 * 2 ** 20;
const PENDING = "pending";

/** A path that the host vouches for. JSON cannot spell one, so no model can give one. */
export class HostPath {
  constructor(path) {
    this.path = path;
  }
}

export const isHostFile = (value) => value instanceof HostPath || value instanceof Uint8Array;

/** INPUT-21. */
function firstPicture(jpeg) {
  let at = 2;
  let index;
  while (at + 4 <= jpeg.length && jpeg[at] === 0xff && jpeg[at + 1] !== 0xda) {
    const end = jpeg[at + 1] === 0xff ? at + 1 : at + 2 + jpeg.readUInt16BE(at + 2);
    if (jpeg[at + 1] === 0xe2 && jpeg.toString("latin1", at + 4, at + 8) === "MPF\0") index = [at, end];
    at = end;
  }
  const end = jpeg.indexOf("ffd9", at, "hex");
  return index && end > 0 ? Buffer.concat([jpeg.subarray(0, index[0]), jpeg.subarray(index[1], end + 2)]) : jpeg;
}

/** A file as its slots see it. The value of one that is to be uploaded comes later. */
export function inputFile({ parameter, index, form }, mimeType, bytes) {
  if (mimeType === "image/jpeg") bytes = firstPicture(bytes);
  const extension = mimeType === "video/x-matroska" ? "webm" : EXTENSIONS.get(mimeType);
  const name = `${parameter}${index > 0 ? `-${index + 1}` : ""}.${extension}`;
  const part = { name, mimeType, bytes };
  const value = {
    part: () => part,
    base64: () => bytes.toString("base64"),
    dataUri: () => `data:${mimeType};base64,${bytes.toString("base64")}`,
    upload: () => PENDING,
  }[form]();
  return { ...part, value };
}

/** One input of a file parameter. Until it is fetched, `file` is a stand-in, so that the templates can be tried first. */
export class Input {
  file;
  #url;

  constructor(
    verb,
    parameter,
    index,
    { file: form, passUrl, types, maxBytes },
    { inputDirs = [], maxInputBytes = DEFAULT_MAX_BYTES },
  ) {
    Object.assign(this, { verb, parameter, index, form, passUrl, types, maxBytes, inputDirs, maxInputBytes });
  }

  static async readAll(verb, parameter, param, value, options) {
    const sources = value == null ? [] : [value].flat();
    const most = param.maxFiles < MAX_INPUTS ? param.maxFiles : MAX_INPUTS;
    if (value != null && (sources.length === 0 || sources.length > most)) {
      throw badArgument(verb, parameter, `takes 1 to ${most} files`);
    }
    const inputs = sources.map((_, index) => new Input(verb, parameter, index, param, options));
    for (const input of inputs) await input.#read(sources[input.index]);
    return inputs;
  }

  get needsUpload() {
    return this.form === "upload" && this.file.bytes !== undefined;
  }

  async fetch(call, { signal }) {
    if (!this.#url) return;
    const guard = addressGuard(call, { trustsBase: false });
    const { reply } = await call.http.open({ url: this.#url, method: "GET", signal, guard, anonymous: true });
    if (reply.statusCode !== 200) {
      reply.destroy();
      this.#refuse(`could not be fetched: HTTP ${reply.statusCode}`);
    }
    this.#take(await call.http.bytes(reply, this.maxInputBytes));
  }

  async #read(source) {
    if (typeof source !== "string" && !isHostFile(source)) this.#refuse("must be a URL, a data: URI or a path");
    if (typeof source === "string" && isHttp(source)) {
      const url = parseUrl(source) ?? this.#refuse("is not a valid URL");
      this.#url = this.passUrl || this.form === "url" ? undefined : url;
      this.file = this.#url ? inputFile(this, "image/png", Buffer.from(PENDING)) : { value: source };
    } else if (this.form === "url") this.#refuse("must be an http(s) URL");
    else if (source instanceof Uint8Array) this.#take(Buffer.from(source));
    else if (source instanceof HostPath) this.#take(await this.#readFile(source.path));
    else if (isDataUri(source))
      this.#take(decodeDataUri(source)?.bytes ?? this.#refuse("does not decode", "invalid_media"));
    else this.#take(await this.#readFile(this.#allowed(source)));
  }

  #allowed(path) {
    const { inputDirs } = this;
    // Not path.join, which would take a `..` before the link in front of it.
    const full = isAbsolute(path) ? path : `${inputDirs[0]}/${path}`;
    return confine(full, inputDirs) ?? this.#refuse("names a path outside inputDirs", "path_denied");
  }

  async #readFile(path) {
    const unreadable = () => this.#refuse("names no regular file that can be read");
    const found = await stat(path).catch(unreadable);
    if (!found.isFile()) unreadable();
    if (found.size > this.maxInputBytes) this.#refuse(`is larger than ${this.maxInputBytes} bytes`, "too_large");
    return readFile(path).catch(unreadable);
  }

  #take(bytes) {
    if (bytes.length > this.maxBytes) this.#refuse(`is over the provider's limit of ${this.maxBytes} bytes`, "too_large");
    const allows = (type) => this.types.includes(type) || this.types.includes(type.replace(/\/.*/, "/*"));
    const types = this.types && [...EXTENSIONS.keys()].filter(allows);
    try {
      this.file = inputFile(this, validate(bytes, { types, maxBytes: this.maxInputBytes }).mimeType, bytes);
    } catch (error) {
      this.#refuse(`is refused: ${error.message}`, error.code);
    }
  }

  #refuse(why, code = "invalid_argument") {
    throw new MediaError(code, badArgument(this.verb, this.parameter, why).message);
  }
}
