// Checks a style against specs/schemas/style.schema.json and FORM-2 to FORM-4.
// A rule is a function of a value and its place in the style, which throws if the value is wrong.
import { MediaError } from "./errors.js";
import { clone, isObject, isWhole } from "./json.js";
import { isIndex } from "./paths.js";
import { parseUrl } from "./url.js";
import { VERBS } from "./verbs.js";

export const HEADER_VALUE = /^[\t -~]*$/;

function refuse(why) {
  throw new MediaError("invalid_style", `style: ${why}`);
}

const must = (what, holds) => (value, at) => holds(value) || refuse(`${at || "a style"} must be ${what}`);
const all = (...rules) => (value, at) => rules.forEach((rule) => rule(value, at));
const oneOf = (...names) => must(`one of ${names.join(", ")}`, (value) => names.includes(value));
const text = must("a string", (value) => typeof value === "string");
const like = (what, pattern) => all(text, must(what, (value) => pattern.test(value)));
const anyObject = must("an object", isObject);
const anyList = must("a list", Array.isArray);
const listOf = (rule) => all(anyList, (items, at) => items.forEach((item, index) => rule(item, `${at}.${index}`)));

const record = (fields, required = []) => (value, at) => {
  anyObject(value, at);
  const place = (key) => (at ? `${at}.${key}` : key);
  for (const key of Object.keys(value)) {
    if (Object.hasOwn(fields, key)) fields[key](value[key], place(key));
    else if (!/^[_$]/.test(key)) refuse(`unknown key ${place(key)}`);
  }
  for (const key of required) if (!(key in value)) refuse(`${place(key)} is missing`);
};

const dotPath = all(text, must("at most 1000 characters", (value) => [...value].length <= 1000));
const method = like("an HTTP method", /^[A-Za-z]+$/);
const startMethod = all(method, like("a method that can have a body", /^(?!(get|head)$)/i));
const requestPath = like("a path that starts with /, in visible ASCII without #", /^\/[!"$-~]*$/);
const jobPath = all(requestPath, like("a path that holds {id}", /\{id\}/));
const time = must("a whole number of milliseconds", (value) => value === null || (isWhole(value) && value <= 2 ** 53));
const httpUrl = must("an http or https URL with a host", parseUrl);
const headerValue = like("one line of ASCII", HEADER_VALUE);
const headerName = like(
  "named by an HTTP token other than Content-Length and Transfer-Encoding",
  /^(?!(content-length|transfer-encoding)$)[!#$%&'*+.^`|~\w-]+$/i,
);
const origin = like(
  "a scheme, a host and perhaps a port",
  /^https?:\/\/((\*\.)?[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$/,
);

function headers(value, at) {
  anyObject(value, at);
  const seen = new Set();
  for (const name of Object.keys(value)) {
    headerName(name, `${at}.${name}`);
    headerValue(value[name], `${at}.${name}`);
    if (seen.has(name.toLowerCase())) refuse(`${at}.${name} repeats another header`);
    seen.add(name.toLowerCase());
  }
}

function args(value, at) {
  anyObject(value, at);
  for (const [name, path] of Object.entries(value)) {
    if (path === "") refuse(`empty path for argument "${name}"`);
    dotPath(path, `${at}.${name}`);
    const segments = path.split(".");
    if (segments.length > 64 || segments.some((segment) => isIndex(segment) && Number(segment) > 9999)) {
      refuse(`${at}.${name} must have at most 64 segments, and no index above 9999`);
    }
  }
}

const pollFields = {
  method,
  path: jobPath,
  statusPath: dotPath,
  done: listOf(text),
  failed: listOf(text),
  errorPath: dotPath,
  intervalMs: time,
  timeoutMs: time,
};
const verbFields = {
  mode: oneOf("sync", "async"),
  kind: oneOf("image", "video", "audio", "text"),
  start: record({ method: startMethod, path: requestPath }, ["path"]),
  defaults: anyObject,
  args,
  idPath: dotPath,
  poll: record(pollFields),
  resultPath: dotPath,
  cancel: record({ method, path: jobPath }, ["path"]),
};
const verbNeeds = ["mode", "kind", "start", "args", "resultPath"];
const syncVerb = record(verbFields, verbNeeds);
const asyncVerb = record(
  { ...verbFields, poll: record(pollFields, ["path", "statusPath"]) },
  [...verbNeeds, "idPath", "poll"],
);
const verb = (value, at) => (value?.mode === "async" ? asyncVerb : syncVerb)(value, at);

const authFields = {
  env: all(listOf(like("a variable's name", /^[A-Za-z_]\w*$/)), must("non-empty", (names) => names.length > 0)),
  header: headerName,
  prefix: headerValue,
  optional: oneOf(true, false),
};
const styleFields = {
  baseUrl: all(like("in visible ASCII, with no query or fragment", /^[!"$->@-~]+$/), httpUrl),
  headers,
  errorEnvelope: record({ codePath: dotPath, okValues: anyList, messagePath: dotPath }, ["codePath", "okValues"]),
  verbs: record(Object.fromEntries(Object.keys(VERBS).map((name) => [name, verb]))),
  auth: record(authFields, ["env"]),
  authOrigins: listOf(all(origin, httpUrl)),
};

/** A checked copy, which later changes to `source` do not reach. */
export function loadStyle(source) {
  const style = clone(source);
  record(styleFields, ["baseUrl", "verbs"])(style, "");
  return style;
}
