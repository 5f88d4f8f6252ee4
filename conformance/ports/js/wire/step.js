// From a step and the values of its slots to a request (STEP-1 to STEP-5).
import { MediaError } from "../engine/errors.js";
import { jsonBody } from "../engine/http.js";
import { clone, equal, isObject, merged, sortedKeys } from "../engine/json.js";
import { child, read, write } from "../engine/paths.js";
import { HEADER_VALUE } from "../engine/rules.js";
import { absolute, encodeSegment, onBase, parseUrl } from "../engine/url.js";
import { encodeForm } from "./multipart.js";
import { segmentsOf, slotsIn, wholeSlot } from "./slots.js";

export function buildRequest(step, scope, { baseUrl, method = "POST", providerOptions = {}, given = [] }) {
  const url = parseUrl(addressOf(step, scope, baseUrl));
  if (!url) throw new MediaError("refused", `${scope.verb}: ${step.url} is not an http(s) URL`);
  const headers = Object.entries(scope.texts(step.headers));
  for (const [name, value] of headers) {
    if (!HEADER_VALUE.test(value)) scope.refuse(`a value puts a forbidden character in header "${name}"`);
  }
  return { method: (step.method ?? method).toUpperCase(), url, headers, ...bodyOf(step, scope, providerOptions, given) };
}

export function addressOf(step, scope, baseUrl) {
  const address = step.path ? onBase(baseUrl, scope.path(step.path)) : absolute(fillUrl(step.url, scope), baseUrl);
  const query = scope.texts(step.query);
  const pairs = sortedKeys(query).map((name) => `${encodeSegment(name)}=${encodeSegment(query[name])}`);
  return pairs.length > 0 ? `${address}${address.includes("?") ? "&" : "?"}${pairs.join("&")}` : address;
}

function fillUrl(template, scope) {
  const slot = wholeSlot(template);
  return slot ? scope.textOf(slot).split("#")[0] : scope.path(template);
}

function bodyOf(step, scope, providerOptions, given) {
  const keep = (template, option) => {
    const lost = slotsIn(template).find(({ name }) => given.includes(name));
    if (lost) scope.refuse(`the provider option "${option}" would replace the argument "${lost.name}"`);
  };
  if (step.json) {
    const { body, fields } = jsonOf(step, scope);
    const path = Object.keys(providerOptions).find((name) => name.includes(".") && name.split(".")[0] in body);
    if (path) scope.refuse(`the provider option "${path}" is not a path`);
    const whole = merged(body, providerOptions);
    for (const [place, template] of fields) {
      const [before, after] = [body, whole].map((root) => place.reduce(child, root));
      if (before !== undefined && (after === undefined || !equal(merged(after, before), after))) keep(template, place[0]);
    }
    return { body: jsonBody(whole) };
  }
  if (step.bytes) {
    const { bytes, mimeType } = scope.json(step.bytes);
    return { body: bytes, contentType: mimeType };
  }
  if (!step.form) return {};
  const own = step.form.flatMap(({ name, nameIfOne = name, value }) =>
    scope.repeated(value).map((each, _, all) => [all.length === 1 ? nameIfOne : name, each]),
  );
  for (const { name, nameIfOne = name, value } of step.form)
    for (const each of [name, nameIfOne]) if (Object.hasOwn(providerOptions, each)) keep(value, each);
  const added = sortedKeys(providerOptions).map((name) => [name, providerOptions[name]]);
  return encodeForm([...own.filter(([name]) => !Object.hasOwn(providerOptions, name)), ...added]);
}

const leavesOf = (template, place) =>
  isObject(template)
    ? Object.entries(template).flatMap(([key, member]) => leavesOf(member, [...place, key]))
    : [[place, template]];

/** The body, and the place and the template of each of its fields. */
function jsonOf({ json, set = {} }, scope) {
  // The copies keep `set` from writing into the caller's arguments or the style's defaults.
  const body = clone(scope.object(json));
  const fields = leavesOf(json, []);
  const placesSet = new Set();
  for (const path of sortedKeys(set)) {
    const value = scope.json(set[path]);
    if (value === undefined) continue;
    const place = fillSetPath(path, body, scope);
    if (placesSet.has(place)) scope.refuse(`two values would go to ${place}`);
    placesSet.add(place);
    write(body, place, clone(value));
    fields.push(...leavesOf(set[path], place.split(".")));
  }
  return { body, fields };
}

function fillSetPath(path, body, scope) {
  const filled = [];
  for (const segment of segmentsOf(path)) {
    const slot = wholeSlot(segment);
    const key = slot ? scope.textOf(slot) : segment;
    const there = slot && read(body, filled.join("."));
    if (slot && (key.includes(".") || !isObject(there) || !(key in there)))
      scope.refuse(`${slot.text} names nothing in ${path}`);
    filled.push(key);
  }
  return filled.join(".");
}
