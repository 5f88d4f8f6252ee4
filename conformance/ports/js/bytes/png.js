// Writes PNG files that are the same in every language (PNG-1 to PNG-5, TEXT-1 to TEXT-3).
import { MediaError } from "../engine/errors.js";
import { has, PNG_SIGNATURE } from "./match.js";

const MAX_EDGE = 16_384;
const BLOCK_BYTES = 0xffff;
const HEADER_END = 33;
const KEYWORD = /^[!-~\xa1-\xff]+( [!-~\xa1-\xff]+)*$/;

// zlib.crc32 came only with Node 20.15.
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

function crc32(data) {
  let crc = -1;
  for (let at = 0; at < data.length; at++) crc = CRC_TABLE[(crc ^ data[at]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}

function adler32(data) {
  let [low, high] = [1, 0];
  for (let at = 0; at < data.length; at++) {
    low = (low + data[at]) % 65521;
    high = (high + low) % 65521;
  }
  return high * 0x10000 + low;
}

const latin1 = (text) => Buffer.from(text, "latin1");
const be32 = (number) => Buffer.of(number >>> 24, number >>> 16, number >>> 8, number);

function chunk(name, pieces) {
  const named = Buffer.concat([latin1(name), ...pieces]);
  return [be32(named.length - name.length), named, be32(crc32(named))];
}

function* storedZlib(data) {
  yield Buffer.of(0x78, 0x01);
  for (let at = 0; at < data.length; at += BLOCK_BYTES) {
    const piece = data.subarray(at, at + BLOCK_BYTES);
    const { length } = piece;
    yield Buffer.of(at + length === data.length ? 1 : 0, length, length >> 8, ~length, ~length >> 8);
    yield piece;
  }
  yield be32(adler32(data));
}

export function encodePng(width, height, pixels, alpha = false) {
  if (![width, height].every((edge) => Number.isInteger(edge) && edge >= 1 && edge <= MAX_EDGE)) {
    throw new MediaError("invalid_argument", `each edge must be from 1 to ${MAX_EDGE} pixels`);
  }
  const rowBytes = width * (alpha ? 4 : 3);
  if (pixels.length !== rowBytes * height) {
    throw new MediaError("invalid_argument", `pixels must be ${rowBytes * height} bytes, not ${pixels.length}`);
  }
  const scanlines = Buffer.alloc((rowBytes + 1) * height);
  for (let row = 0; row < height; row++) {
    pixels.copy(scanlines, row * (rowBytes + 1) + 1, row * rowBytes, (row + 1) * rowBytes);
  }
  return Buffer.concat([
    latin1(PNG_SIGNATURE),
    ...chunk("IHDR", [be32(width), be32(height), Buffer.of(8, alpha ? 6 : 2, 0, 0, 0)]),
    ...chunk("IDAT", storedZlib(scanlines)),
    ...chunk("IEND", []),
  ]);
}

export const isKeyword = (text) => text.length <= 79 && KEYWORD.test(text);

export function insertText(png, keyword, text) {
  if (!isKeyword(keyword)) {
    throw new MediaError(
      "invalid_argument",
      "a keyword is 1 to 79 printable Latin-1 characters, with single inner spaces",
    );
  }
  if (/[^\x01-\xff]/.test(text)) throw new MediaError("invalid_argument", "the text must be Latin-1, without NUL");
  if (png.length < HEADER_END || !has(png, 0, `${PNG_SIGNATURE}\0\0\0\rIHDR`)) {
    throw new MediaError("invalid_media", "the data is not a PNG");
  }
  const inserted = chunk("tEXt", [latin1(`${keyword}\0${text}`)]);
  return Buffer.concat([png.subarray(0, HEADER_END), ...inserted, png.subarray(HEADER_END)]);
}
