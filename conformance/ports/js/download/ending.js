// Whether a file provably ends early (WHOLE-1). Each walk returns at the file's end, or at bytes that prove nothing.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { frameSize } from "../bytes/mpeg.js";
import { HEAD_BYTES, tagSize } from "../bytes/sniff.js";

const BOXES = ["ftyp", "moov", "mdat", "moof", "mfra", "sidx", "meta", "uuid", "free", "skip", "wide"];
const SEGMENT_PARTS = [0x114d9b74, 0x1549a966, 0x1654ae6b, 0x1254c367, 0x1f43b675];
const UNKNOWN_SIZE = 1e9;

class CutShort extends Error {}

class Cursor {
  #at = 0;

  constructor(size, read, openEnded) {
    Object.assign(this, { size, read, openEnded });
  }

  get left() {
    return this.size - this.#at;
  }

  skip(count) {
    if (count > this.left) throw new CutShort();
    this.#at += count;
  }

  take(count) {
    this.skip(count);
    return this.read(this.#at - count, count);
  }

  text = (count) => this.take(count).toString("latin1");
  number = (count) => this.take(count).reduce((sum, byte) => sum * 256 + byte, 0);

  find(mark, seen = "") {
    while (!seen.includes(mark)) seen = seen.slice(-mark.length) + this.text(Math.min(this.left, 2 ** 16) || 1);
  }
}

function png(at) {
  at.skip(8);
  for (let name; name !== "IEND"; ) {
    const size = at.number(4);
    name = at.text(4);
    if (!/^[A-Za-z]{4}$/.test(name)) return;
    at.skip(size + 4);
  }
}

function jpeg(at) {
  at.skip(2);
  for (let marker = 0xd8; marker !== 0xda; ) {
    if (marker === 0x00 || marker === 0xd9 || at.number(1) !== 0xff) return;
    do marker = at.number(1);
    while (marker === 0xff);
    if (marker > 0x01 && (marker < 0xd0 || marker > 0xd9)) at.skip(Math.max(0, at.number(2) - 2));
  }
  at.find("\xff\xd9");
}

function gif(at) {
  const skipColours = (flags) => at.skip(flags & 0x80 ? 6 << (flags & 7) : 0);
  skipColours(at.take(13)[10]);
  for (let block; "!,".includes((block = at.text(1))); ) {
    if (block === ",") skipColours(at.take(9)[8]);
    at.skip(1);
    for (let size; (size = at.number(1)); ) at.skip(size);
  }
}

function svg(at) {
  const head = at.text(Math.min(at.left, HEAD_BYTES));
  if (!/<svg[^>]*\/>/.test(head)) at.find("</svg", head);
}

function riff(at) {
  const size = at.take(8).readUInt32LE(4);
  const spare = at.text(4) === "WEBP" ? 0 : 8;
  if (size < UNKNOWN_SIZE) at.skip(Math.max(0, size - 4 - spare));
}

function aiff(at) {
  const size = at.take(8).readUInt32BE(4);
  if (size < UNKNOWN_SIZE) at.skip(Math.max(0, size - 8));
}

function mp3(at) {
  const head = at.text(Math.min(at.left, HEAD_BYTES));
  const stated = /\0{7}(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})/s.exec(head);
  if (stated && Buffer.from(stated[1], "latin1").readUInt32BE() - 128 > at.size) throw new CutShort();
  let end = tagSize(at.read(0, Math.min(at.size, 10))) || frameSize(at.read(0, Math.min(at.size, 3)));
  if (end > at.size && !at.openEnded) return;
  for (let size = end; size > 0 && end + 3 <= at.size; end += size) size = frameSize(at.read(end, 3));
  if (end > at.size || (end < at.size && end + 3 > at.size && at.read(end, 1)[0] === 0xff)) throw new CutShort();
}

function boxes(at, missing = []) {
  while (at.left >= 8) {
    const size = at.number(4) || at.left + 4;
    const name = at.text(4);
    if (!BOXES.includes(name)) return;
    const rest = size === 1 ? at.number(8) - 16 : size - 8;
    if (rest < 0) return;
    at.skip(rest);
    missing = name === "moof" ? ["mdat"] : missing.filter((each) => each !== name);
  }
  if (missing.length > 0) throw new CutShort();
}

const movie = (at) => boxes(at, ["moov", "mdat"]);

/** False if its size is unknown. */
function skipElement(at) {
  const first = at.number(1);
  if (!first) return false;
  const more = Math.clz32(first) - 24;
  const mask = 0x7f >> more;
  const rest = at.take(more);
  if ((first & mask) === mask && rest.every((byte) => byte === 0xff)) return false;
  at.skip(rest.reduce((sum, byte) => sum * 256 + byte, first & mask));
  return true;
}

function matroska(at) {
  at.skip(4);
  if (!skipElement(at) || at.number(4) !== 0x18538067 || skipElement(at)) return;
  while (at.left >= 4) {
    const first = at.number(1);
    if (first !== 0xec && !SEGMENT_PARTS.includes(first * 2 ** 24 + at.number(3))) return;
    if (!skipElement(at)) return;
  }
}

function flac(at) {
  if (at.text(Math.min(at.left, 8)) !== "fLaC\0\0\0\x22") return;
  at.skip(0x22);
  for (let flags = 0; flags < 0x80; at.skip(at.number(3))) flags = at.number(1);
}

function adts(at) {
  while (at.left >= 6 && (at.number(2) & 0xfff6) === 0xfff0) {
    const size = (at.number(4) >> 5) & 0x1fff;
    if (size <= 6) return;
    at.skip(size - 6);
  }
}

function ogg(at) {
  let flags = 4;
  while (at.left >= 4 && at.text(4) === "OggS") {
    const header = at.take(23);
    at.skip(at.take(header[22]).reduce((sum, size) => sum + size, 0));
    flags = header[1];
  }
  if (at.openEnded && !(flags & 4)) throw new CutShort();
}

const WALKS = [
  [png, "image/png"],
  [jpeg, "image/jpeg"],
  [gif, "image/gif"],
  [svg, "image/svg+xml"],
  [ogg, "audio/ogg"],
  [aiff, "audio/aiff"],
  [mp3, "audio/mpeg"],
  [riff, "image/webp", "audio/wav", "video/x-msvideo"],
  [matroska, "video/webm", "video/x-matroska"],
  [boxes, "image/avif", "image/heic"],
  [flac, "audio/flac"],
  [adts, "audio/aac"],
  [movie, "audio/mp4", "video/mp4", "video/quicktime", "video/3gpp"],
];

function walksOffTheEnd(mimeType, cursor) {
  try {
    WALKS.find((row) => row.includes(mimeType))?.[0](cursor);
    return false;
  } catch (error) {
    if (error instanceof CutShort) return true;
    throw error;
  }
}

/** `source` is the file's bytes, or its path. */
export function isCutShort(mimeType, source, openEnded) {
  if (Buffer.isBuffer(source))
    return walksOffTheEnd(mimeType, new Cursor(source.length, (at, count) => source.subarray(at, at + count), openEnded));
  const file = openSync(source);
  const read = (at, count) => {
    const bytes = Buffer.alloc(count);
    readSync(file, bytes, 0, count, at);
    return bytes;
  };
  try {
    return walksOffTheEnd(mimeType, new Cursor(fstatSync(file).size, read, openEnded));
  } finally {
    closeSync(file);
  }
}
