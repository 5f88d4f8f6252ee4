// The arguments of image_generate: one table gives both their checks and the tool's schema (GIVE, STATIC-3).
import { MediaError } from "../engine/errors.js";
import { isObject, isWhole, sortedKeys } from "../engine/json.js";

export const TOOL = "image_generate";
export const RATIOS = ["1:1", "16:9", "9:16", "4:3", "3:4", "3:2", "2:3", "21:9"];

const RESERVED_NAMES = ["reference_images", "image", "images", "mask", "stream"];
const REQUIRED = ["prompt", "output_dir"];
const HAS_TYPE = {
  string: (value) => typeof value === "string",
  boolean: (value) => typeof value === "boolean",
  integer: isWhole,
  object: isObject,
};

export const trim = (text) => text.replace(/^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g, "");
const blank = (text) => trim(text) === "" && "must not be blank";
const isSize = (text) =>
  /^[1-9]\d*x[1-9]\d*$/.test(text) && text.split("x").every((edge) => edge >= 16 && edge <= 8192);

const choice = (description, values, fallback) => ({ type: "string", description, enum: values, default: fallback });
const range = (description, minimum, maximum, fallback) => ({
  type: "integer",
  description,
  minimum,
  maximum,
  default: fallback,
});

/** JSON Schema for each, but for `fault`, which says what else is wrong with a value, and `reserved`. */
const tableFor = (providers) => ({
  provider: choice("Who draws the images. By default the model decides.", providers),
  model: { type: "string", description: "The provider's model.", fault: blank },
  prompt: { type: "string", description: "What to draw.", fault: blank },
  mode: { ...choice("What to do.", ["generate"], "generate"), reserved: "edit" },
  n: range("How many images to draw.", 1, 10, 1),
  aspect_ratio: choice("The shape of each image.", RATIOS),
  size: {
    type: "string",
    description: "auto, or WIDTHxHEIGHT in pixels. It wins over aspect_ratio.",
    default: "auto",
    fault: (size) => size !== "auto" && !isSize(size) && "must be auto or WIDTHxHEIGHT, with each edge from 16 to 8192",
  },
  quality: choice("How much work to spend.", ["auto", "low", "medium", "high", "ultra"], "auto"),
  format: choice("The file format to ask for.", ["png", "jpeg", "jpg", "webp"], "png"),
  compression: range("The compression of a JPEG or WebP.", 0, 100),
  background: choice("Whether the background is see-through.", ["auto", "transparent", "opaque"], "auto"),
  seed: range("The random seed.", -(2n ** 63n), 2n ** 63n - 1n),
  reference_images: undefined,
  provider_options: { type: "object", description: "Settings that only this provider has." },
  output_dir: {
    type: "string",
    description: "The folder to save in.",
    fault: (path) => blank(path) || (path.includes("\0") && "must not hold U+0000"),
  },
  filename_prefix: { type: "string", description: "How each file's name starts." },
  save: { type: "boolean", description: "Images are always saved.", default: true, reserved: false },
  manifest: { type: "boolean", description: "Whether to write a manifest beside the images.", default: true },
  metadata: { type: "object", description: "Anything to record with the images." },
  timeout_ms: range("The deadline of each request.", 1000, 600_000),
  debug: { type: "boolean", description: "Whether to add the provider's reply, without its media.", default: false },
});

export function fault(argument, why) {
  return Object.assign(new MediaError("invalid_argument", `${TOOL}: argument "${argument}" ${why}`), { argument });
}

function whatIsWrong(name, value, rule) {
  if (value === undefined) return REQUIRED.includes(name) && "is required";
  if (!rule) return RESERVED_NAMES.includes(name) ? "is reserved" : "is unknown";
  if (value === rule.reserved) return `has a value that is reserved: ${value}`;
  if (!HAS_TYPE[rule.type](value)) return `must be of type ${rule.type}`;
  if (rule.enum && !rule.enum.includes(value)) return `must be one of ${rule.enum.join(", ")}`;
  if (rule.type === "integer" && (value < rule.minimum || value > rule.maximum))
    return `must be from ${rule.minimum} to ${rule.maximum}`;
  return rule.fault?.(value);
}

/** An error for each fault, in the order of STATIC-1. */
export function findFaults(args, providers) {
  const rules = new Map(Object.entries(tableFor(providers)));
  const faults = [...new Set([...rules.keys(), ...sortedKeys(args)])].flatMap((name) => {
    const why = whatIsWrong(name, args[name], rules.get(name));
    return why ? fault(name, why) : [];
  });
  if (args.background === "transparent" && ["jpeg", "jpg"].includes(args.format)) {
    faults.push(fault("background", "cannot be transparent in a JPEG"));
  }
  return faults;
}

/** Faultless arguments with their defaults, as all later rules see them (GIVE-2). */
export function withDefaults(args) {
  const defaults = Object.fromEntries(Object.entries(tableFor([])).map(([name, rule]) => [name, rule?.default]));
  const all = { ...defaults, provider_options: {}, metadata: {}, ...args };
  return {
    ...all,
    prompt: trim(all.prompt),
    output_dir: trim(all.output_dir),
    format: all.format.replace("jpg", "jpeg"),
  };
}

export function inputSchema(providers) {
  const offered = Object.entries(tableFor(providers)).filter(([, rule]) => rule);
  const properties = Object.fromEntries(offered.map(([name, { fault, reserved, ...schema }]) => [name, schema]));
  return { type: "object", properties, required: REQUIRED, additionalProperties: false };
}
