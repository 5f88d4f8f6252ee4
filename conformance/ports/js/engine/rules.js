// The parts that a style's checks are built from (FORM-1 to FORM-4).
// A rule is a function of a value and its place in the style, which throws if the value is wrong.
import { MediaError } from "./errors.js";
import { isObject, isWhole } from "./json.js";
import { isIndex } from "./paths.js";
import { BASE_URL, isBaseUrl, parseUrl } from "./url.js";

export const HEADER_VALUE = /^[\t -~]*$/;

export function refuse(why) {
  throw new MediaError("invalid_style", `style: ${why}`);
}

export const must = (what, holds) => (value, at) => holds(value) || refuse(`${at || "a style"} must be ${what}`);
export const all =
  (...rules) =>
  (value, at) =>
    rules.forEach((rule) => rule(value, at));
export const oneOf = (...names) => must(`one of ${names.join(", ")}`, (value) => names.includes(value));
export const anything = () => {};
export const flag = oneOf(true, false);
export const text = must("a string", (value) => typeof value === "string");
export const like = (what, pattern) =>
  all(
    text,
    must(what, (value) => pattern.test(value)),
  );
export const anyObject = must("an object", isObject);
export const anyList = must("a list", Array.isArray);
export const nonEmpty = must("non-empty", (value) => Object.keys(value).length > 0);
export const listOf = (rule) =>
  all(anyList, (items, at) => items.forEach((item, index) => rule(item, `${at}.${index}`)));
export const someOf = (rule) => all(listOf(rule), nonEmpty);
export const whole = (least, most = Infinity) =>
  must(`a whole number from ${least} to ${most}`, (value) => isWhole(value) && value >= least && value <= most);

/** An object with keys of the author's choosing. */
export const mapOf = (keyRule, rule) => (value, at) => {
  anyObject(value, at);
  for (const key of Object.keys(value)) {
    keyRule(key, `${at}.${key}`);
    rule(value[key], `${at}.${key}`);
  }
};

const place = (at, key) => (at ? `${at}.${key}` : key);
export const needs =
  (...keys) =>
  (value, at) =>
    keys.forEach((key) => key in value || refuse(`${place(at, key)} is missing`));

const recordWith =
  (isNote) =>
  (fields, required = []) =>
  (value, at) => {
    anyObject(value, at);
    for (const key of Object.keys(value)) {
      if (Object.hasOwn(fields, key)) fields[key](value[key], place(at, key));
      else if (!isNote(key)) refuse(`unknown key ${place(at, key)}`);
    }
    needs(...required)(value, at);
  };

/** An object with fixed keys, and notes. */
export const record = recordWith((key) => /^[_$]/.test(key));
export const strictRecord = recordWith(() => false);

export const mode = oneOf("sync", "async");
export const kind = oneOf("image", "video", "audio", "text");
export const variableName = like("a name of letters, digits and _", /^[A-Za-z_]\w*$/);
export const dotPath = all(
  text,
  must("at most 1000 characters", (value) => [...value].length <= 1000),
);
export const writePath = all(
  dotPath,
  must("a path of at most 64 segments, with no index above 9999", (path) => {
    const segments = path.split(".");
    return segments.length <= 64 && !segments.some((segment) => isIndex(segment) && Number(segment) > 9999);
  }),
);
export const method = like("an HTTP method", /^[A-Za-z]+$/);
export const startMethod = all(method, like("a method that can have a body", /^(?!(get|head)$)/i));
export const time = must(
  "a whole number of milliseconds",
  (value) => value === null || (isWhole(value) && value <= 2 ** 53),
);
export const httpUrl = must("an http or https URL with a host", parseUrl);
export const baseUrl = all(like("in visible ASCII", /^[!-~]+$/), must(BASE_URL, isBaseUrl));
export const headerValue = like("one line of ASCII", HEADER_VALUE);
export const headerName = like(
  "named by an HTTP token other than Content-Length and Transfer-Encoding",
  /^(?!(content-length|transfer-encoding)$)[!#$%&'*+.^`|~\w-]+$/i,
);

export function headers(value, at) {
  mapOf(headerName, headerValue)(value, at);
  const seen = new Set();
  for (const name of Object.keys(value)) {
    if (seen.has(name.toLowerCase())) refuse(`${at}.${name} repeats another header`);
    seen.add(name.toLowerCase());
  }
}
