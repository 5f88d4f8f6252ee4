// From a call's arguments to the body of its start request (ARG and CHECK).
import { MediaError } from "./errors.js";
import { clone, isWhole } from "./json.js";
import { write } from "./paths.js";
import { VERBS } from "./verbs.js";

const HAS_TYPE = {
  string: (value) => typeof value === "string",
  integer: isWhole,
  array: (value) => Array.isArray(value) && value.every(HAS_TYPE.string),
};

// UTF-8 sorts as code points do; JavaScript's own order is that of UTF-16.
const byCodePoint = (left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right));

export function buildBody(verb, entry, args, providerOptions) {
  const given = Object.keys(args).filter((name) => args[name] != null).sort(byCodePoint);
  check(verb, entry, args, given);
  const body = clone(entry.defaults ?? {});
  for (const name of given) write(body, entry.args[name], clone(args[name]));
  return Object.assign(body, providerOptions);
}

function check(verb, entry, args, given) {
  const refuse = (name, why) => {
    throw new MediaError("invalid_argument", `${verb}: argument "${name}" ${why}`);
  };
  for (const name of given) {
    if (!(name in entry.args)) refuse(name, "not supported by this style");
  }
  for (const name of VERBS[verb].required) {
    if (name in entry.args && !given.includes(name)) refuse(name, "is required");
  }
  for (const [name, { type, items }] of Object.entries(VERBS[verb].args)) {
    if (given.includes(name) && !HAS_TYPE[type](args[name])) {
      refuse(name, `must be of type ${items ? `array of ${items.type}` : type}`);
    }
  }
}
