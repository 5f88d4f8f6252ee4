// Which provider draws, and with what key and endpoint (PICK, STATIC-4).
// A provider is a style with `assets`, or the mock.
import { findKey, variable } from "../engine/credentials.js";
import * as is from "../engine/rules.js";
import { fault } from "./arguments.js";

export function pickProvider(providers, { provider: name, model }) {
  if (name) return providers.find(({ assets }) => assets.provider === name);
  if (!model) throw fault("provider", "is required when there is no model");
  const fits = (prefixes = []) => prefixes.some((prefix) => model.startsWith(prefix));
  for (const provider of providers) {
    const { modelPrefixes, reservedPrefixes, defaultModel } = provider.assets;
    if (fits(reservedPrefixes)) throw fault("model", `names a model that is not offered; try ${defaultModel}`);
    if (fits(modelPrefixes)) return provider;
  }
  throw fault("model", "fits no provider; give provider too");
}

const authOf = ({ auth, assets: { keyEnv } }) => (keyEnv ? { ...auth, env: [keyEnv, ...auth.env] } : auth);
const givenUrl = ({ assets: { baseUrlEnv } }, env) => baseUrlEnv && variable(env, baseUrlEnv).trim();

/** The provider's style, with this tool's own key and base URL. */
export function styleFor(provider, env) {
  const baseUrl = givenUrl(provider, env) || provider.baseUrl;
  is.baseUrl(baseUrl, provider.assets.baseUrlEnv);
  return { ...provider, auth: authOf(provider), baseUrl };
}

export function describeProvider(provider, env) {
  const auth = authOf(provider);
  const key = auth && findKey(auth, env) ? "set" : auth && !auth.optional ? "missing" : "not needed";
  const shown = { provider: provider.assets.provider, key };
  if (!provider.assets.baseUrlEnv) return shown;
  try {
    styleFor(provider, env);
  } catch {
    return { ...shown, url: "invalid" };
  }
  return { ...shown, url: givenUrl(provider, env) || null };
}
