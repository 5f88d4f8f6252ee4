// URLs whose path and query stay byte for byte (REQ-1, FETCH-1). `new URL` would tidy them, and break a signature.

/** `{site, target}`: a URL for the origin, and the request target. `undefined` unless `text` is an http(s) URL. */
export function parseUrl(text) {
  const [, authority, rest] = /^(https?:\/\/[^/?#\\]+)((?:[/?][^#]*)?)(?:#|$)/i.exec(text) ?? [];
  if (!authority || !URL.canParse(authority)) return undefined;
  const target = rest.toWellFormed().replace(/[^!-~]+/g, encodeURIComponent);
  return { site: new URL(authority), target: target.startsWith("/") ? target : `/${target}` };
}

export const isHttp = (text) => /^https?:/i.test(text);

export const BASE_URL = "an http(s) URL with no user information, query or fragment";
export const isBaseUrl = (text) => typeof text === "string" && parseUrl(text) && !/[?#]|^[^/]*\/\/[^/]*@/.test(text);

/** REQ-1. */
export const onBase = (baseUrl, path) => baseUrl.replace(/\/+$/, "") + path;

/** A URL from a reply, which may lack the scheme, or the whole origin, of the base URL (FETCH-19). */
export function absolute(text, baseUrl) {
  const { protocol, origin } = new URL(baseUrl);
  const url = text.replace(/^[ \t\r\n]+/, "").replace(/(?<![ \t\r\n])[ \t\r\n]+$/, "");
  if (url.startsWith("//")) return protocol + url;
  return url.startsWith("/") ? origin + url : url;
}

export function resolveUrl(location, from) {
  if (/^[a-z][a-z0-9+.-]*:/i.test(location)) return parseUrl(location);
  const base = from.site.origin + from.target;
  if (!URL.canParse(location, base)) return undefined;
  const { href } = new URL(location, base);
  const query = /^[^?#]*(\?[^#]*)/.exec(location)?.[1];
  return parseUrl(query ? href.replace(/\?.*/, "") + query : href);
}

/** ID-3. encodeURIComponent alone spares five characters too many. */
export function encodeSegment(text) {
  const escape = (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text.toWellFormed()).replace(/[!'()*]/g, escape);
}
