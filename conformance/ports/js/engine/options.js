// Refuses a call's options of the wrong type (OPT-1, GIVE-5).
import { isKeyword } from "../bytes/png.js";
import { realClock } from "./deadline.js";
import { MediaError } from "./errors.js";
import { equal, isObject, isWhole } from "./json.js";
import { parseUrl } from "./url.js";

const isText = (value) => typeof value === "string";
const isFolder = (value) => isText(value) && value !== "";
const isUrl = (value) => isText(value) && parseUrl(value) !== undefined;
const isWritePermit = (value) => isText(value) && value.endsWith("/**") && !value.includes("\0");
const listOf = (holds) => (value) => Array.isArray(value) && value.every(holds);
const isCaller = ({ tenant, principal, session, run, scopes }) =>
  [tenant, principal, session, run].every(isText) && listOf(isText)(scopes);
const CAP = ["a whole number of 1 or more", (value) => isWhole(value) && value >= 1];

const RULES = {
  providerOptions: ["an object", isObject],
  maxResponseBytes: CAP,
  maxDownloadBytes: CAP,
  maxInputBytes: CAP,
  outputDir: ["a non-empty string", isFolder],
  inputDirs: ["a list of non-empty strings", listOf(isFolder)],
  allowPrivateOrigins: ["a list of http(s) URLs", listOf(isUrl)],
  storeDir: ["a non-empty string", isFolder],
  caller: ["an object with tenant, principal, session, run and scopes", isCaller],
  timeoutMs: ["a whole number", isWhole],
  maxSteps: CAP,
  variant: ["a string", isText],
  http: ["true or false", (value) => typeof value === "boolean"],
  embedPrompt: ["true or false", (value) => typeof value === "boolean"],
  engineLabel: ["a string", isText],
  textKeyword: [
    "1 to 79 printable Latin-1 characters, with single inner spaces",
    (value) => isText(value) && isKeyword(value),
  ],
  permits: [
    "an object with lists of tools and, under write, of folders as <folder>/**",
    (value) => isObject(value) && listOf(isText)(value.tools ?? []) && listOf(isWritePermit)(value.write ?? []),
  ],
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

/** Refuses a field whose value is not one of those that `allowed` lists for it. */
export function checkOptionValues(verb, given = {}, allowed = {}) {
  for (const [name, choices] of Object.entries(allowed)) {
    if (Object.hasOwn(given, name) && given[name] != null && !choices.some((choice) => equal(choice, given[name])))
      throw new MediaError("invalid_argument", `${verb}: the field "${name}" cannot have this value here`);
  }
}
