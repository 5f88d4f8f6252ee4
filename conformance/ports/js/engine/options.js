// Refuses a call's options of the wrong type (OPT-1).
import { realClock } from "./deadline.js";
import { MediaError } from "./errors.js";
import { isObject, isWhole } from "./json.js";
import { parseUrl } from "./url.js";

const isUrl = (value) => typeof value === "string" && parseUrl(value) !== undefined;
const isFolder = (value) => typeof value === "string" && value !== "";
const CAP = ["a whole number of 1 or more", (value) => isWhole(value) && value >= 1];

const RULES = {
  providerOptions: ["an object", isObject],
  maxResponseBytes: CAP,
  maxDownloadBytes: CAP,
  maxInputBytes: CAP,
  outputDir: ["a non-empty string", isFolder],
  inputDirs: ["a list of non-empty strings", (value) => Array.isArray(value) && value.every(isFolder)],
  variant: ["a string", (value) => typeof value === "string"],
  allowPrivateOrigins: ["a list of http(s) URLs", (value) => Array.isArray(value) && value.every(isUrl)],
};

/** The options that are given (as with an argument, `null` is not), over the real environment and clock. */
export function readOptions(verb, options) {
  const given = Object.entries(options).filter(([, value]) => value != null);
  for (const [name, value] of given) {
    const [what, holds] = RULES[name] ?? [];
    if (holds && !holds(value)) throw new MediaError("invalid_argument", `${verb}: option "${name}" must be ${what}`);
  }
  return { env: process.env, clock: realClock, ...Object.fromEntries(given) };
}
