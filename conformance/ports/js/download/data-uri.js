/** `{label, bytes}` of a `data:` URI (FETCH-8), or `undefined` if it does not decode. */
export function decodeDataUri(uri) {
  const [, label, isBase64, payload] = /^data:([^,]*?)(;base64)?,(.*)$/is.exec(uri) ?? [];
  if (payload === undefined) return undefined;
  const unescaped = Buffer.from(payload)
    .toString("latin1")
    .replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  if (!isBase64) return { label, bytes: Buffer.from(unescaped, "latin1") };
  // Buffer.from skips what is not base64, and so would save a damaged file.
  const digits = unescaped.replace(/[ \t\r\n]/g, "").replace(/={1,2}$/, "");
  if (/[^A-Za-z0-9+/]/.test(digits) || digits.length % 4 === 1) return undefined;
  return { label, bytes: Buffer.from(digits, "base64") };
}
