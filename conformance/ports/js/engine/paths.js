// Dot-paths (PATH-1 to PATH-9), over values from json.js. An absent value is `undefined`.
import { isObject } from "./json.js";

export const isIndex = (segment) => /^[0-9]+$/.test(segment);

export function read(root, path) {
  return path === "" ? root : path.split(".").reduce(child, root);
}

/** The string at an optional path, or else "". */
export function stringAt(root, path) {
  const value = path ? read(root, path) : undefined;
  return typeof value === "string" ? value : "";
}

export function child(value, segment) {
  if (Array.isArray(value)) return isIndex(segment) ? value[Number(segment)] : undefined;
  return isObject(value) ? value[segment] : undefined;
}

export function write(body, path, value) {
  put(body, path.split("."), value);
}

function put(target, [segment, ...rest], value) {
  if (segment === undefined) return value;
  if (!isObject(target) && isIndex(segment)) {
    const array = Array.isArray(target) ? target : [];
    const index = Number(segment);
    while (array.length < index) array.push(null);
    array[index] = put(array[index], rest, value);
    return array;
  }
  const object = isObject(target) ? target : Object.create(null);
  object[segment] = put(object[segment], rest, value);
  return object;
}
