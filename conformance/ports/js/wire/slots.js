// Finds the slots of templates. A slot is `{text, name, key, keepsSlashes}`.
import { isObject } from "../engine/json.js";

const SLOT = /\{(\+?)([A-Za-z_]\w*)(?:\.(\w+))?\}/g;
const toSlot = ([text, plus, name, key]) => ({ text, name, key, keepsSlashes: plus === "+" });

export const replaceSlots = (template, fill) => template.replace(SLOT, (...match) => fill(toSlot(match)));

/** The slots of a JSON template, at any depth. */
export function slotsIn(template, { insideArrays = true } = {}) {
  if (typeof template === "string") return [...template.matchAll(SLOT)].map(toSlot);
  const inner = isObject(template) || (insideArrays && Array.isArray(template)) ? Object.values(template) : [];
  return inner.flatMap((each) => slotsIn(each, { insideArrays }));
}

/** The slot that is all of `text`, if there is one. */
export const wholeSlot = (text) => slotsIn(text).find((slot) => slot.text === text);

export const slotsOfStep = ({ path, url, query, headers, json, set = {}, form = [] }) =>
  slotsIn([path, url, query, headers, json, Object.entries(set), form.map((part) => part.value)]);

/** The segments of a path in `set`. The dot of `{name.key}` does not end one. */
export const segmentsOf = (path) => path.split(/(?<!\{\w+(?=\.\w+\}))\./);
