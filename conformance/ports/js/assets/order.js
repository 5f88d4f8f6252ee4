// From faultless arguments to an *order*: who draws, what is sent, and what to warn of (PICK-3, SIZE-1, FOLD, RECORD-5).
import { sortedKeys } from "../engine/json.js";
import { fault, withDefaults } from "./arguments.js";
import { pickProvider } from "./providers.js";
import { sizeParams } from "./sizes.js";

const DEFAULT_TIMEOUT_MS = 180_000;

export function makeOrder(providers, given) {
  const args = withDefaults(given);
  const provider = pickProvider(providers, args);
  const { assets } = provider;
  const { prompt, n, model = assets.defaultModel } = args;
  if ([...prompt].length > assets.maxPromptLength)
    throw fault("prompt", `must have at most ${assets.maxPromptLength} characters`);
  if (assets.plainModelNames && /[^\w.-]/.test(model))
    throw fault("model", "must have only letters, digits, ., _ and -");

  const warnings = [];
  const warn = (prefix, text) => warnings.push(`${prefix}: ${text}`);
  const asked = args.size === "auto" ? { ratio: args.aspect_ratio } : { size: args.size };
  if (asked.size && args.aspect_ratio) warn("size_conflict", "size wins over aspect_ratio");
  const settings = new Map([["model", model]]);
  for (const name of ["quality", "format", "compression", "background", "seed"]) {
    if (![undefined, "auto"].includes(args[name])) settings.set(name, args[name]);
  }
  if (args.format === "png" && settings.delete("compression"))
    warn("compression_ignored", "a PNG has no compression level");
  const options = new Map(Object.entries(assets.options ?? {}));
  addOptions(settings, options, args.provider_options, warn);
  const sized = sizeParams(assets.sizes, model, asked, warn);
  for (const rule of assets.rules ?? []) {
    if (!settings.has(rule.setting) || !applies(rule, settings.get(rule.setting), model, n)) continue;
    if (rule.action === "refuse")
      throw fault(options.has(rule.setting) ? "provider_options" : rule.setting, `is refused: ${rule.reason}`);
    warn(rule.warning, rule.reason);
    if (rule.action === "drop") settings.delete(rule.setting);
    if (rule.action === "replace") settings.set(rule.setting, rule.with);
  }

  const sent = [...settings].map(([name, value]) => [options.get(name)?.param ?? name, value]);
  const request = {
    provider: assets.provider,
    model,
    prompt,
    n,
    size: asked.size ?? asked.ratio ?? "auto",
    quality: args.quality,
    format: args.format,
    compression: settings.get("compression") ?? null,
    background: args.background,
    seed: settings.get("seed") ?? null,
    provider_options: args.provider_options,
    timeout_ms: args.timeout_ms ?? assets.timeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
  const params = { prompt, n, ...sized, ...Object.fromEntries(sent) };
  return { provider, args, request, params, warnings, wantedFormat: given.format && args.format };
}

function addOptions(settings, options, given, warn) {
  for (const key of sortedKeys(given)) {
    const [option, value] = [options.get(key), given[key]];
    if (!option) warn("provider_option_unknown", `${key} was not sent`);
    else if (typeof value === "string" && (option.values?.includes(value) ?? true)) settings.set(key, value);
    else throw fault("provider_options", `must give ${key} as ${option.values?.join(" or ") ?? "a string"}`);
  }
}

function applies({ in: values, modelStarts = "", modelEnds = "", unlessModelStarts, minCount = 1 }, value, model, n) {
  const isSpared = [unlessModelStarts ?? []].flat().some((start) => model.startsWith(start));
  return (
    (values?.includes(String(value)) ?? true) &&
    model.startsWith(modelStarts) &&
    model.endsWith(modelEnds) &&
    !isSpared &&
    n >= minCount
  );
}
