// What a style offers as a governed tool: its data, its definition and its arguments (OFFER, ASK-1, ASK-2).
import { isObject, isWhole } from "../engine/json.js";
import * as is from "../engine/rules.js";

export const VERSIONS = ["1.0.0", "1.1.0"];
export const SCOPES = ["media.generate", "artifact.write"];

const MAX_SEED = 2 ** 31 - 1;
const UUID = "^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$";

const positive = is.whole(1, Number.MAX_SAFE_INTEGER);
const setOf = (rule) =>
  is.all(
    is.someOf(rule),
    is.must("without repeats", (items) => new Set(items).size === items.length),
  );
const complete = (fields) => is.record(fields, Object.keys(fields));
const toolFields = {
  sizes: setOf(is.like("a size such as 1024x768", /^[1-9]\d{0,5}x[1-9]\d{0,5}$/)),
  seed: is.whole(0, MAX_SEED),
  maxBytes: positive,
  timeoutMs: positive,
  references: complete({
    params: setOf(is.text),
    maxCount: is.whole(1, 32),
    maxBytes: positive,
    maxTotalBytes: positive,
  }),
};
const governedData = is.record({
  image: complete(toolFields),
  video: complete({ ...toolFields, durations: setOf(positive) }),
});

function checkStyle({ governed = {}, verbs }) {
  governedData(governed, "governed");
  for (const verb of ["image", "video"].filter((each) => each in governed)) {
    const { mode, output, result, params } = verbs[verb] ?? {};
    if (mode !== "sync" || !output?.body || result) {
      is.refuse(`governed.${verb} needs verbs.${verb} to be a sync wire entry with output.body and no result step`);
    }
    is.needs(
      "prompt",
      "width",
      "height",
      "seed",
      ...(verb === "video" ? ["seconds"] : []),
    )(params, `verbs.${verb}.params`);
    for (const name of governed[verb].references.params) {
      is.oneOf("dataUri", "base64", "part")(params[name]?.file, `verbs.${verb}.params.${name}.file`);
    }
  }
}

/** A `{name, verb, style, limits}` for each tool that a style serves. */
export function findOffers(styles) {
  styles.forEach(checkStyle);
  return ["image", "video"].flatMap((verb) => {
    const style = styles.find(({ governed }) => governed?.[verb]);
    return style ? { name: `${verb}.generate`, verb, style, limits: style.governed[verb] } : [];
  });
}

function propertiesOf({ limits: { sizes, seed, durations, references } }, version) {
  return {
    prompt: { type: "string", description: "What to make.", minLength: 1, maxLength: 8000, pattern: "\\S" },
    size: { type: "string", description: "The width and height in pixels.", enum: sizes, default: sizes[0] },
    seed: { type: "integer", description: "The random seed.", minimum: 0, maximum: MAX_SEED, default: seed },
    ...(durations && {
      duration_seconds: { type: "integer", description: "The length.", enum: durations, default: durations[0] },
    }),
    ...(version !== "1.0.0" && {
      reference_image_ids: {
        type: "array",
        description: "The ids of images in this conversation to work from.",
        items: { type: "string", pattern: UUID },
        maxItems: references.maxCount,
      },
    }),
  };
}

export function definitionOf(offer, version) {
  return {
    name: offer.name,
    version,
    description: `Make one ${offer.verb} and attach it to the reply. Each call costs money, and needs approval.`,
    inputSchema: {
      type: "object",
      properties: propertiesOf(offer, version),
      required: ["prompt"],
      additionalProperties: false,
    },
    scopes: SCOPES,
    effect: "EXTERNAL_WRITE",
    risk: "HIGH",
    idempotency: "NON_IDEMPOTENT",
    parallel: false,
    outputTrust: "EXTERNAL_UNTRUSTED",
  };
}

function fits(
  value,
  { type, enum: values, pattern = "", maxLength = Infinity, minimum = 0, maximum = Infinity, maxItems, items },
) {
  if (values) return values.includes(value);
  if (type === "integer") return isWhole(value) && value >= minimum && value <= maximum;
  if (type === "array")
    return Array.isArray(value) && value.length <= maxItems && value.every((item) => fits(item, items));
  return typeof value === "string" && [...value].length <= maxLength && new RegExp(pattern).test(value);
}

/** The arguments with their defaults, or `undefined` if they are invalid. */
export function readArguments(offer, version, args) {
  const properties = propertiesOf(offer, version);
  const isValid = ([name, value]) => Object.hasOwn(properties, name) && fits(value, properties[name]);
  if (!isObject(args) || !("prompt" in args) || !Object.entries(args).every(isValid)) return undefined;
  const defaults = Object.entries(properties).flatMap(([name, schema]) =>
    "default" in schema ? [[name, schema.default]] : [],
  );
  return { ...Object.fromEntries(defaults), ...args };
}
