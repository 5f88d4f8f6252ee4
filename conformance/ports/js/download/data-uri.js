// Decodes media that comes as text. What does not decode is `undefined`.
import { typeOf } from "../bytes/sniff.js";

const WORDS = /^[A-Za-z ]{1,200}$/;

export const isDataUri = (text) => /^data:/i.test(text);

/** The `data:` URI that the text at a `base64Path` is, if it is one (OUT-13). */
export const uriIn = (text) => /^[ \t\r\n]*(?:data:[^,]*;base64,)?(data:.*)/is.exec(text)?.[1];

/** Either alphabet. Padding and white space are optional, and padded chunks may follow one another. */
export function decodeBase64(text) {
  // Buffer.from skips what is not base64, and so would save a damaged file.
  const digits = text.replace(/[ \t\r\n]/g, "").replace(/={1,2}$/, "");
  if (/[^\w+/=-]|===|=$/.test(digits) || digits.length % 4 === 1) return undefined;
  const bytes = Buffer.alloc(Buffer.byteLength(digits, "base64"));
  let size = 0;
  for (const [chunk, padding] of digits.matchAll(/[^=]*(=*)/g)) {
    if (padding && chunk.length % 4 !== 0) return undefined;
    size += bytes.write(chunk, size, "base64");
  }
  return bytes.subarray(0, size);
}

export const isBase64Media = (text) => text.length >= 64 && typeOf(decodeBase64(text) ?? Buffer.alloc(0)) !== undefined;

/** The bytes of the text at a `base64Path` (OUT-20). */
export function decodePayload(text, label) {
  if (uriIn(text)) return decodeDataUri(uriIn(text))?.bytes;
  const hex = text.length % 2 === 0 && !/[^0-9a-f]/i.test(text) && Buffer.from(text, "hex");
  const bytes = hex && typeOf(hex) ? hex : decodeBase64(text);
  return bytes && (label || typeOf(bytes) || !WORDS.test(text)) ? bytes : undefined;
}

/** `{label, bytes}` of a `data:` URI (FETCH-8). */
export function decodeDataUri(uri) {
  const [, label, isBase64, payload] = /^data:([^,]*?)(; *base64 *)?,(.*)$/is.exec(uri) ?? [];
  if (payload === undefined) return undefined;
  const unescaped = Buffer.from(isBase64 ? payload.split("#")[0] : payload)
    .toString("latin1")
    .replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const bytes = isBase64 ? decodeBase64(unescaped) : Buffer.from(unescaped, "latin1");
  return bytes && { label, bytes };
}
