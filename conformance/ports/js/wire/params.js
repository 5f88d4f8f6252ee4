// From a call's arguments to its start step and the values of its parameters (PARAM-1 to PARAM-4).
import { badArgument, checkArguments } from "../engine/arguments.js";
import { MediaError } from "../engine/errors.js";
import { asText } from "../engine/json.js";
import { isHostFile } from "./inputs.js";
import { firstHolding } from "./select.js";

export function readParams(verb, entry, args, variantName) {
  const given = checkArguments(verb, entry.params, args);
  const step = chooseStart(verb, entry, args, variantName);
  const isDefaultModel = args.model == null || args.model === entry.params.model.default;
  const values = Object.create(null);
  for (const [name, { default: fallback, required, map, file, maxLength }] of Object.entries(entry.params)) {
    const value = given.includes(name) ? args[name] : fallback;
    if (required && value == null) throw badArgument(verb, name, "is required");
    if (!file && [value].flat().some(isHostFile)) throw badArgument(verb, name, "cannot be a file");
    if (isDefaultModel && !file && typeof value === "string" && value.length > maxLength)
      throw badArgument(verb, name, `is over the provider's limit of ${maxLength} characters`);
    values[name] = map && value != null ? lookUp(verb, name, map, value) : value;
  }
  return { step, values, given };
}

function lookUp(verb, name, map, value) {
  const key = asText(value) ?? "";
  if (!(key in map)) throw badArgument(verb, name, `must be one of ${Object.keys(map).join(", ")}`);
  return map[key];
}

function chooseStart(verb, { start, variants = [] }, args, variantName) {
  const fits = ({ when, onlyIf }) => when && args[when] != null && (!onlyIf || firstHolding(args, onlyIf));
  if (variantName === undefined) return variants.find(fits)?.start ?? start;
  const variant = variants.find(({ name }) => name === variantName);
  if (!variant) throw new MediaError("invalid_argument", `${verb}: this style has no variant "${variantName}"`);
  return variant.start;
}
