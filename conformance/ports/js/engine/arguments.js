// Checks a call's arguments against its entry and its verb (ARG-2 to ARG-4, CHECK-1, CHECK-2).
import { MediaError } from "./errors.js";
import { isWhole, sortedKeys } from "./json.js";
import { VERBS } from "./verbs.js";

const HAS_TYPE = {
  string: (value) => typeof value === "string",
  integer: isWhole,
  array: (value) => Array.isArray(value) && value.every(HAS_TYPE.string),
};

export const badArgument = (verb, name, why) => new MediaError("invalid_argument", `${verb}: argument "${name}" ${why}`);

/** Gives the names of the given arguments, in code-point order. `mapped` is the entry's `args` or `params`. */
export function checkArguments(verb, mapped, args) {
  const given = sortedKeys(args).filter((name) => args[name] != null);
  for (const name of given) {
    if (!(name in mapped)) throw badArgument(verb, name, "not supported by this style");
  }
  for (const name of VERBS[verb].required) {
    if (name in mapped && mapped[name].required !== false && !given.includes(name)) throw badArgument(verb, name, "is required");
  }
  for (const [name, { type, items }] of Object.entries(VERBS[verb].args)) {
    if (!given.includes(name)) continue;
    // A file may also be given as bytes or as a path, so only its number is checked here.
    if (mapped[name].file ? Array.isArray(args[name]) !== (type === "array") : !HAS_TYPE[type](args[name])) {
      throw badArgument(verb, name, `must be of type ${items ? `array of ${items.type}` : type}`);
    }
  }
  return given;
}
