// Selectors and conditions (FIND-1 to FIND-3).
import { asText, equal, isObject, sortedKeys } from "../engine/json.js";
import { child } from "../engine/paths.js";

function children(value, segment, id) {
  if (segment === "{id}") return id ? [child(value, id)] : [];
  if (segment !== "*") return [child(value, segment)];
  if (isObject(value)) return sortedKeys(value).map((key) => value[key]);
  return Array.isArray(value) ? value : [];
}

/** A selector that is left out finds nothing. */
export function find(root, selector = [], id = undefined) {
  for (const path of [selector].flat()) {
    let values = [root];
    for (const segment of path === "" ? [] : path.split("."))
      values = values.flatMap((value) => children(value, segment, id));
    const found = values.flat(Infinity).filter((value) => value != null);
    if (found.length > 0) return found;
  }
  return [];
}

export const texts = (root, selector, id) => find(root, selector, id).map(asText).filter(Boolean);
export const firstString = (root, selector, id) =>
  find(root, selector, id).find((value) => typeof value === "string" && value !== "");

const KEY_OF_A_REASON = /error|message|msg|detail|reason|fail|description|explanation/i;

/** The provider's reason, wherever it is (JOB-22). */
export function reasonsIn(root) {
  const search = (value, isReason) => {
    if (Array.isArray(value)) return value.flatMap((item) => search(item, isReason));
    if (isObject(value)) return sortedKeys(value).flatMap((key) => search(value[key], isReason || KEY_OF_A_REASON.test(key)));
    return isReason && typeof value === "string" && value !== "" ? [value] : [];
  };
  return [...new Set(search(root, typeof root === "string"))];
}

/** The first of `conditions` that holds. */
export function firstHolding(root, conditions = [], id = undefined) {
  const counts = (condition, value) => condition.in?.some((each) => equal(each, value)) ?? value !== "";
  return conditions.find((condition) => find(root, condition.path, id).some((value) => counts(condition, value)));
}

/** STEP-6. What is unset is left out. */
export function capture(reply, selectors = {}, isKept = Boolean) {
  const found = Object.entries(selectors).map(([name, selector]) => [name, texts(reply, selector)[0]]);
  return Object.fromEntries(found.filter(([, text]) => isKept(text)));
}
