// Checks a style against specs/schemas/style.schema.json and FORM-2 to FORM-4.
import { isWireEntry, wireEntry } from "../wire/style.js";
import { clone } from "./json.js";
import * as is from "./rules.js";
import { VERBS } from "./verbs.js";

const requestPath = is.like("a path that starts with /, in visible ASCII without #", /^\/[!"$-~]*$/);
const jobPath = is.all(requestPath, is.like("a path that holds {id}", /\{id\}/));
const origin = is.like(
  "a scheme, a host and perhaps a port",
  /^https?:\/\/((\*\.)?[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$/,
);

function args(value, at) {
  is.mapOf(is.anything, is.writePath)(value, at);
  for (const [name, path] of Object.entries(value)) {
    if (path === "") is.refuse(`empty path for argument "${name}"`);
  }
}

const coreFields = {
  mode: is.mode,
  kind: is.kind,
  start: is.record({ method: is.startMethod, path: requestPath }, ["path"]),
  defaults: is.anyObject,
  args,
  idPath: is.dotPath,
  poll: is.record({
    method: is.method,
    path: jobPath,
    statusPath: is.dotPath,
    done: is.listOf(is.text),
    failed: is.listOf(is.text),
    errorPath: is.dotPath,
    intervalMs: is.time,
    timeoutMs: is.time,
  }),
  resultPath: is.dotPath,
  cancel: is.record({ method: is.method, path: jobPath }, ["path"]),
};

function coreEntry(value, at) {
  is.record(coreFields, ["mode", "kind", "start", "args", "resultPath"])(value, at);
  if (value.mode === "sync") return;
  is.needs("idPath", "poll")(value, at);
  is.needs("path", "statusPath")(value.poll, `${at}.poll`);
}

const entry = (value, at) => (isWireEntry(value) ? wireEntry : coreEntry)(value, at);

const styleFields = {
  baseUrl: is.baseUrl,
  headers: is.headers,
  errorEnvelope: is.record({ codePath: is.dotPath, okValues: is.anyList, messagePath: is.dotPath }, [
    "codePath",
    "okValues",
  ]),
  verbs: is.record(Object.fromEntries(Object.keys(VERBS).map((name) => [name, entry]))),
  auth: is.record(
    { env: is.someOf(is.variableName), header: is.headerName, prefix: is.headerValue, optional: is.flag },
    ["env"],
  ),
  authOrigins: is.listOf(is.all(origin, is.httpUrl)),
  // The tools that use these two check them.
  assets: is.anyObject,
  governed: is.anyObject,
};

/** A checked copy, which later changes to `source` do not reach. */
export function loadStyle(source) {
  const style = clone(source);
  is.record(styleFields, ["baseUrl", "verbs"])(style, "");
  return style;
}
