// The headers of one call, the origins that may see them, and the secrets in them (ENV, AUTH, CHECK-3).
import { MediaError } from "./errors.js";
import { HEADER_VALUE } from "./rules.js";

export const variable = (env, name) => (Object.hasOwn(env, name) ? env[name] : "");
export const findKey = (auth, env) => auth.env.map((name) => variable(env, name).trim()).find(Boolean);

export function readCredentials(verb, style, env) {
  const secrets = [];
  const expand = (_, name) => {
    const value = variable(env, name);
    if (value.trim().length >= 8) secrets.push(value.trim());
    return value;
  };

  const byName = new Map();
  const set = (name, value) => byName.set(name.toLowerCase(), [name, value]);
  for (const [name, value] of Object.entries(style.headers ?? {})) {
    set(name, value.replace(/\$\{([A-Za-z_]\w*)\}/g, expand));
  }
  if (style.auth) {
    const { env: names, header = "Authorization", prefix = "", optional } = style.auth;
    const key = findKey(style.auth, env);
    if (key) {
      secrets.push(key);
      set(header, prefix + key);
    } else if (!optional) {
      throw new MediaError("missing_credential", `${verb}: no key; set ${names.join(" or ")}`);
    }
  }

  for (const [name, value] of byName.values()) {
    if (!HEADER_VALUE.test(value)) {
      throw new MediaError("invalid_argument", `${verb}: a variable puts a forbidden character in header "${name}"`);
    }
  }
  const trusted = [style.baseUrl, ...(style.authOrigins ?? [])].map((origin) => new URL(origin));
  /** `own` are a step's headers, which go where the style's do. */
  function headersFor(site, own = []) {
    const headers = [...byName.values(), ...own];
    return trusted.some((entry) => covers(entry, site)) ? headers : [];
  }
  return { secrets, headersFor };
}

function covers(entry, site) {
  if (entry.protocol !== site.protocol || entry.port !== site.port) return false;
  return entry.hostname.startsWith("*.") ? site.hostname.endsWith(entry.hostname.slice(1)) : entry.host === site.host;
}
