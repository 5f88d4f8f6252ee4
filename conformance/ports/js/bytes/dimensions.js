// A picture's width and height (DIM-1 to DIM-6). Each reader gives both, or `undefined` for a broken header.
import { has } from "./match.js";

const MAX_JPEG_MARKERS = 10_000;

function png(data) {
  if (data.length < 24 || !has(data, 12, "IHDR")) return undefined;
  return [data.readUInt32BE(16), data.readUInt32BE(20)];
}

function gif(data) {
  return data.length < 10 ? undefined : [data.readUInt16LE(6), data.readUInt16LE(8)];
}

function webp(data) {
  if (data.length >= 30 && has(data, 12, "VP8 ") && has(data, 23, "\x9d\x01\x2a")) {
    return [data.readUInt16LE(26) & 0x3fff, data.readUInt16LE(28) & 0x3fff];
  }
  if (data.length >= 25 && has(data, 12, "VP8L") && data[20] === 0x2f) {
    const bits = data.readUInt32LE(21);
    return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
  }
  if (data.length >= 30 && has(data, 12, "VP8X")) return [data.readUIntLE(24, 3) + 1, data.readUIntLE(27, 3) + 1];
  return undefined;
}

/** The `{marker, body}` of each segment, up to the picture's data or to where the walk breaks. */
export function* jpegSegments(data, maxMarkers = Infinity) {
  let at = 2;
  for (let count = 0; count < maxMarkers && data[at] === 0xff; count++) {
    while (data[at] === 0xff) at++;
    const marker = data[at++];
    if (marker === 0x01 || (marker >= 0xd0 && marker <= 0xd8)) continue;
    if ([0x00, 0xd9, 0xda].includes(marker) || at + 2 > data.length) return;
    const length = data.readUInt16BE(at);
    if (length < 2) return;
    yield { marker, body: data.subarray(at + 2, at + length) };
    at += length;
  }
}

function jpeg(data) {
  for (const { marker, body } of jpegSegments(data, MAX_JPEG_MARKERS)) {
    if (marker >> 4 !== 0xc || [0xc4, 0xc8, 0xcc].includes(marker)) continue;
    return body.length < 5 ? undefined : [body.readUInt16BE(3), body.readUInt16BE(1)];
  }
  return undefined;
}

const READERS = { "image/png": png, "image/gif": gif, "image/webp": webp, "image/jpeg": jpeg };

export const hasDimensions = (mimeType) => mimeType in READERS;

export function readDimensions(mimeType, data) {
  const [width, height] = READERS[mimeType]?.(data) ?? [];
  return width && height ? { width, height } : undefined;
}
