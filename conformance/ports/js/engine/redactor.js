// Makes text from a provider or a library fit to show (REDACT-1 to REDACT-4).
import { isObject } from "./json.js";

const URI_PAYLOAD = /(;base64,)[\w+/\\=-]+/gi;
const LONG_RUN = /(?<![\w+/\\=-])[\w+/\\=-]{256}[\w+/\\=-]*/g;

export const firstCharacters = (text, count) => [...text.slice(0, 2 * count)].slice(0, count).join("");
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const looksEncoded = (run) => /[A-Z]/.test(run) && /[a-z]/.test(run) && /[0-9]/.test(run);

/** A pattern for each way to write one character of a secret, which is ASCII since it went into a header. */
function spellings(character) {
  const digits = character.charCodeAt(0).toString(16).padStart(2, "0");
  const hex = digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const escaped = character === "/" ? "\\/" : JSON.stringify(character).slice(1, -1);
  const twice = `(?:\\\\|%5[cC]){1,7}(?:u00${hex}|%${hex}|${literal(character)})`;
  return `(?:${escaped === character ? "" : `${twice}|`}%(?:25){0,2}${hex}|\\\\{1,7}u00${hex}|${[...new Set([escaped, character])].map(literal).join("|")})`;
}

export class Redactor {
  #secrets;
  #maxQuoted;

  constructor(secrets, maxQuoted = 1000) {
    this.#maxQuoted = maxQuoted;
    const longestFirst = secrets.toSorted((left, right) => right.length - left.length);
    const patterns = longestFirst.map((secret) => [...secret].map(spellings).join(""));
    if (patterns.length > 0) this.#secrets = new RegExp(patterns.join("|"), "g");
  }

  /** Without secrets. */
  hide(text) {
    return this.#secrets ? text.replace(this.#secrets, "***") : text;
  }

  /** Spares an inline file's payload, where a short key can turn up by chance. */
  hideInUrl(url) {
    const [, head = url, payload = ""] = /^(data:[^,]*;base64,)([A-Za-z0-9+/]*={0,2})$/i.exec(url) ?? [];
    return this.hide(head) + payload;
  }

  /** For text that may hold media. There a short key counts only as a whole word. */
  hideInPayload(text) {
    const isChance = (found, at) => found.length < 8 && /[A-Za-z0-9+]/.test((text[at - 1] ?? "") + (text[at + found.length] ?? ""));
    return this.#secrets ? text.replace(this.#secrets, (found, at) => (isChance(found, at) ? found : "***")) : text;
  }

  /** The same, for each key and string of a JSON value. */
  hideInValue(value) {
    if (Array.isArray(value)) return value.map((item) => this.hideInValue(item));
    if (!isObject(value)) return typeof value === "string" ? this.hideInPayload(value) : value;
    return Object.fromEntries(Object.entries(value).map((pair) => this.hideInValue(pair)));
  }

  /** Without secrets or media. */
  clean(text) {
    return this.hide(text)
      .replace(URI_PAYLOAD, "$1[base64]")
      .replace(LONG_RUN, (run) => (looksEncoded(run) ? "[base64]" : run));
  }

  /** Clean, and cut to fit in a message. */
  quote(text) {
    const clean = this.clean(text);
    const kept = firstCharacters(clean, this.#maxQuoted);
    return kept.length < clean.length ? `${kept}…` : kept;
  }
}
