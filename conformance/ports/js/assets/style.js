// Checks a style's `assets` against specs/schemas/assets.schema.json and PICK-2.
import * as is from "../engine/rules.js";
import { RATIOS } from "./arguments.js";

export const USAGE_KEYS = ["input_tokens", "output_tokens", "total_tokens", "thoughts_tokens"];

const each = (rule, ...keys) => Object.fromEntries(keys.map((key) => [key, rule]));
const text = is.all(is.text, is.nonEmpty);
const texts = is.someOf(text);
const name = is.variableName;
const count = is.whole(1);
const selector = (value, at) => (Array.isArray(value) ? is.listOf(is.text) : is.text)(value, at);
const size = is.like("a size such as 1024x768", /^[1-9]\d{0,4}x[1-9]\d{0,4}$/);
const ratio = is.like("a ratio such as 16:9", /^[1-9]\d{0,3}(\.\d{1,3})?:[1-9]\d{0,3}(\.\d{1,3})?$/);

const sizeFields = {
  rule: is.oneOf("exact", "orientation", "ratio"),
  modelStarts: text,
  ratios: is.anything,
  nearest: is.flag,
  classes: is.someOf(is.strictRecord({ name: text, upTo: count }, ["name"])),
  ...each(size, "default", "square", "landscape", "portrait"),
  ...each(count, "multipleOf", "maxEdge", "minArea", "maxArea", "maxRatio"),
  ...each(name, "warning", "classParam"),
};
const SIZE_RULES = {
  exact: is.strictRecord({ ...sizeFields, ratios: is.all(is.mapOf(is.anything, size), is.needs(...RATIOS)) }, [
    "ratios",
  ]),
  orientation: is.strictRecord(sizeFields, ["square", "landscape", "portrait"]),
  ratio: is.strictRecord({ ...sizeFields, ratios: is.someOf(ratio) }, ["ratios", "warning", "classParam", "classes"]),
};
const sizeRule = is.all(is.strictRecord(sizeFields, ["rule"]), (value, at) => SIZE_RULES[value.rule](value, at));

const ACTION_NEEDS = { refuse: [], drop: ["warning"], warn: ["warning"], replace: ["warning", "with"] };
const settingFields = {
  ...each(text, "setting", "modelStarts", "modelEnds", "with", "reason"),
  unlessModelStarts: (value, at) => (Array.isArray(value) ? is.listOf(text) : text)(value, at),
  in: texts,
  minCount: count,
  action: is.oneOf(...Object.keys(ACTION_NEEDS)),
  warning: name,
};
const settingRule = is.all(is.strictRecord(settingFields, ["setting", "action", "reason"]), (value, at) =>
  is.needs(...ACTION_NEEDS[value.action])(value, at),
);

const assetsFields = {
  provider: is.like("a name of lower-case letters, digits and _", /^[a-z0-9_]{1,32}$/),
  ...each(text, "defaultModel", "watermark"),
  ...each(texts, "modelPrefixes", "reservedPrefixes"),
  ...each(name, "keyEnv", "baseUrlEnv"),
  ...each(is.flag, "plainModelNames", "oneImagePerRequest"),
  timeoutMs: is.whole(1000, 600_000),
  maxPromptLength: count,
  options: is.mapOf(is.anything, is.strictRecord({ param: name, values: texts }, ["param"])),
  sizes: is.someOf(sizeRule),
  rules: is.listOf(settingRule),
  reply: is.strictRecord({
    ...each(selector, "revisedPromptPath", "textPath"),
    extraImagesWarning: name,
    usage: is.strictRecord(each(selector, ...USAGE_KEYS)),
    cost: is.strictRecord({ path: selector, unitsPerUsd: count }, ["path", "unitsPerUsd"]),
    details: is.mapOf(is.anything, selector),
  }),
};

export function checkAssets({ assets, auth, verbs: { image } }) {
  is.record(assetsFields, ["provider", "defaultModel", "sizes"])(assets, "assets");
  if (image?.mode !== "sync" || !image.output?.base64Path)
    is.refuse("assets needs an image verb that is a sync wire entry with base64Path");
  if (assets.keyEnv && !auth) is.refuse("assets.keyEnv needs auth");
}
