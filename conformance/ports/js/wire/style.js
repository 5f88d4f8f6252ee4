// Checks a wire entry: its shape (FORM-1), and then that its parts fit each other (WIRE-2).
import { asText, isObject } from "../engine/json.js";
import * as is from "../engine/rules.js";
import { segmentsOf, slotsIn, slotsOfStep, wholeSlot } from "./slots.js";

const exactlyOne = (...keys) =>
  is.must(`given exactly one of ${keys.join(", ")}`, (value) => keys.filter((key) => key in value).length === 1);
const lacks =
  (why, ...keys) =>
  (value, at) =>
    keys.forEach((key) => key in value && is.refuse(`${at}.${key} is not for ${why}`));

const name = is.like("a name of letters, digits and _", /^[A-Za-z]\w*$/);
const selector = (value, at) => (Array.isArray(value) ? is.someOf(is.dotPath) : is.dotPath)(value, at);
const scalar = is.must("a string, number or boolean", (value) => typeof value !== "object");
const conditionFields = { path: selector, in: is.someOf(scalar) };
const conditions = is.listOf(is.record(conditionFields, ["path"]));
const failures = is.listOf(is.record({ ...conditionFields, reasonPath: selector, ifEmpty: is.flag }, ["path"]));

const path = is.like(
  "a path that starts with /, in visible ASCII without #, and with braces only around slots",
  /^\/([!"$-z|~]|\{\+?\w+(\.\w+)?\})*$/,
);
const url = is.like(
  "one slot, or an http(s) URL with a path and no slot in its host",
  /^(\{[A-Za-z]\w*\}|https?:\/\/[A-Za-z0-9.:[\]-]+\/[!"$-~]*)$/,
);
const query = is.mapOf(is.anything, is.text);
const partName = is.all(is.text, is.nonEmpty);
const form = is.someOf(is.record({ name: partName, nameIfOne: partName, value: is.text }, ["name", "value"]));
const capture = is.mapOf(is.all(name, is.like("none of id, item and file", /^(?!(id|item|file)$)/)), selector);

const requestFields = { method: is.method, path, query, headers: is.headers, json: is.anyObject };
const stepFields = { ...requestFields, url };
const pathOrUrl = exactlyOne("path", "url");
const step = (fields, required) => is.all(is.record({ ...stepFields, ...fields }, required), pathOrUrl);
const start = is.all(
  is.record({ ...requestFields, method: is.startMethod, set: is.mapOf(is.writePath, is.anything), form, capture }, [
    "path",
  ]),
  exactlyOne("json", "form"),
  (value, at) => "form" in value && lacks("a form", "set")(value, at),
);
const uploadStep = is.all(step({ form, bytes: is.oneOf("{file}"), capture }), exactlyOne("json", "form", "bytes"));

const param = is.all(
  is.record({
    default: is.anything,
    required: is.flag,
    hostOnly: is.flag,
    ends: is.mapOf(is.anything, is.like("a date such as 2027-01-06", /^\d{4}-\d\d-\d\d$/)),
    map: is.all(is.anyObject, is.nonEmpty),
    file: is.oneOf("url", "dataUri", "base64", "part", "upload"),
    passUrl: is.flag,
    maxBytes: is.whole(1),
    maxFiles: is.whole(1),
    maxLength: is.whole(1),
    types: is.someOf(is.like("a type such as image/png or image/*", /^(image|video|audio)\/([a-z0-9.+-]+|\*)$/)),
  }),
  (value, at) =>
    value.file
      ? lacks("a file", "default", "map")(value, at)
      : lacks("a parameter without file", "passUrl", "types", "maxBytes", "maxFiles")(value, at),
);

const output = is.all(
  is.record({
    ...Object.fromEntries(
      ["textPath", "itemsPath", "base64Path", "mimeTypePath", "urlPath"].map((key) => [key, selector]),
    ),
    body: is.oneOf(true),
    link: is.record({ path, query }, ["path"]),
    flagsPath: is.all(is.dotPath, is.nonEmpty),
    skip: conditions,
    draft: conditions,
  }),
  (value, at) => exactlyOne("textPath", "body", "link", "urlPath" in value ? "urlPath" : "base64Path")(value, at),
);

const entryFields = {
  mode: is.mode,
  kind: is.kind,
  params: is.mapOf(name, param),
  optionValues: is.mapOf(is.anything, is.listOf(scalar)),
  upload: is.all(
    is.someOf(uploadStep),
    is.must("at most 4 steps", (steps) => steps.length <= 4),
  ),
  start,
  variants: is.listOf(
    is.all(
      is.record({ name, when: name, onlyIf: is.all(conditions, is.nonEmpty), start }, ["name", "start"]),
      (value, at) => "onlyIf" in value && is.needs("when")(value, at),
    ),
  ),
  idPath: is.dotPath,
  poll: is.record({
    ...stepFields,
    statusPath: selector,
    emptyOn: is.listOf(is.whole(200, 299)),
    intervalMs: is.time,
    timeoutMs: is.time,
  }),
  queue: step({ idsPath: selector }, ["idsPath"]),
  done: is.all(conditions, is.nonEmpty),
  failed: failures,
  partlyFailed: failures,
  refused: failures,
  pending: conditions,
  costPath: selector,
  result: step(),
  cancel: step(),
  output,
  // The rest is checked when it has been merged in.
  earlier: is.record({
    idContains: is.text,
    ...Object.fromEntries(["baseUrl", "auth", "poll", "done", "failed", "refused", "output", "cancel"].map((key) => [key, is.anything])),
  }),
};

export const isWireEntry = (entry) =>
  isObject(entry) && ("params" in entry || "output" in entry) && !("resultPath" in entry);
const startsOf = (entry) => [entry, ...(entry.variants ?? [])].map((each) => each.start);
const capturesOf = (steps) => steps.flatMap((each) => Object.keys(each.capture ?? {}));
export const captureNames = (entry) => [...capturesOf(startsOf(entry)), ...(entry.partlyFailed?.length ? ["_fault"] : [])];

export function wireEntry(entry, at) {
  is.record(entryFields, ["mode", "kind", "params", "start", "output"])(entry, at);
  if (entry.mode === "async") {
    is.needs("idPath", "poll", "done", ...(entry.output.body ? ["result"] : []))(entry, at);
    pathOrUrl(entry.poll, `${at}.poll`);
  } else {
    lacks("a sync verb", "idPath", "done", "queue", "cancel")(entry, at);
  }
  (entry.kind === "text" ? is.needs("textPath") : lacks("this kind", "textPath"))(entry.output, `${at}.output`);
  checkSlots(entry, at);
  checkParams(entry, at);
}

function checkSlots(entry, at) {
  const { params, upload = [] } = entry;
  const parts = Object.keys(params).filter((each) => params[each].file === "part");
  for (const each of startsOf(entry)) checkStep(each, `${at}.start`, Object.keys(params), parts);
  for (const [index, each] of upload.entries()) {
    checkStep(each, `${at}.upload.${index}`, ["file", ...capturesOf(upload.slice(0, index))], ["file"]);
  }
  const known = [...(entry.mode === "async" ? ["id"] : []), ...captureNames(entry)];
  for (const key of ["poll", "queue", "result", "cancel"]) checkStep(entry[key] ?? {}, `${at}.${key}`, known);
  checkStep(entry.output.link ?? {}, `${at}.output.link`, [...known, "item"]);
}

/** `parts` are the names that stand for bytes. */
function checkStep(step, at, known, parts = []) {
  for (const slot of slotsOfStep(step)) {
    if (!known.includes(slot.name)) is.refuse(`${at} has no value for the slot ${slot.text}`);
  }
  for (const slot of slotsOfStep({ ...step, form: step.form?.filter((part) => !wholeSlot(part.value)) })) {
    if (parts.includes(slot.name) && !slot.key)
      is.refuse(`${at} must have ${slot.text} as the whole value of a form part`);
  }
  for (const segment of Object.keys(step.set ?? {}).flatMap(segmentsOf)) {
    if (slotsIn(segment).length > 0 && !wholeSlot(segment))
      is.refuse(`${at}.set has a slot in only part of the segment ${segment}`);
  }
}

function checkParams(entry, at) {
  const { params, variants = [], upload = [] } = entry;
  const used = startsOf(entry)
    .flatMap(slotsOfStep)
    .map((slot) => slot.name);
  for (const [key, { map, default: fallback, file }] of Object.entries(params)) {
    if (!used.includes(key)) is.refuse(`no start uses ${at}.params.${key}`);
    if (map && fallback != null && !((asText(fallback) ?? "") in map))
      is.refuse(`${at}.params.${key}.default is not in its map`);
    if (file === "upload" && !capturesOf(upload).includes("ref"))
      is.refuse(`${at}.params.${key} needs an upload step that captures ref`);
  }
  for (const { when } of variants) {
    if (when && !(when in params)) is.refuse(`${at}.variants has "when": "${when}", which is not a parameter`);
  }
}
