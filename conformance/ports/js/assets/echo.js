// A provider's JSON and text, made fit to hand back (ECHO-2, ECHO-3, TAKE-7).
import { canonical, isObject } from "../engine/json.js";
import { firstCharacters } from "../engine/redactor.js";

const lengthOf = (text) => text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);

export function clamp(text, limit, kept = limit) {
  return lengthOf(text) > limit
    ? `${firstCharacters(text, kept)} … <${lengthOf(text) - kept} more chars clamped>`
    : text;
}

export function echo(json, { entry, redactor }, limit) {
  const mediaKeys = ["data", ...[entry.output.base64Path].flat().map((path) => path.split(".").at(-1))];
  const clean = (text) => clamp(redactor.clean(text), 4096, 256);
  function copy(value, key) {
    if (typeof value === "string")
      return mediaKeys.includes(key) ? `<${lengthOf(value)} base64 chars omitted>` : clean(value);
    if (Array.isArray(value)) return value.map((item) => copy(item, key));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [clean(name), copy(member, name)]));
  }
  const copied = copy(json);
  const length = lengthOf(canonical(copied));
  return length > limit ? `<${length} chars omitted>` : copied;
}
