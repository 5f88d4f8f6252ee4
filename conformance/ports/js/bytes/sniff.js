// What a file is, from its bytes (SNIFF, VALID).
import { MediaError } from "../engine/errors.js";
import { hasDimensions, readDimensions } from "./dimensions.js";
import { frameSize } from "./mpeg.js";

export const HEAD_BYTES = 4096;

export const EXTENSIONS = new Map([
  ["image/png", "png"],
  ["image/jpeg", "jpg"],
  ["image/gif", "gif"],
  ["image/webp", "webp"],
  ["image/avif", "avif"],
  ["image/heic", "heic"],
  ["image/svg+xml", "svg"],
  ["image/bmp", "bmp"],
  ["image/tiff", "tiff"],
  ["audio/wav", "wav"],
  ["audio/ogg", "ogg"],
  ["audio/flac", "flac"],
  ["audio/mpeg", "mp3"],
  ["audio/aac", "aac"],
  ["audio/mp4", "m4a"],
  ["video/webm", "webm"],
  ["video/mp4", "mp4"],
  ["video/quicktime", "mov"],
  ["video/x-matroska", "mkv"],
  ["video/x-msvideo", "avi"],
  ["video/x-ms-asf", "asf"],
  ["video/x-flv", "flv"],
  ["video/mpeg", "mpg"],
  ["video/mp2t", "ts"],
  ["video/3gpp", "3gp"],
  ["audio/aiff", "aiff"],
  ["audio/amr", "amr"],
  ["audio/x-caf", "caf"],
  ["audio/x-au", "au"],
  ["audio/x-w64", "w64"],
  ["audio/ac3", "ac3"],
  ["audio/x-wavpack", "wv"],
]);

// These match Latin-1 text, in which a character is a byte.
const SIGNATURES = [
  [/^\x89PNG\r\n\x1a\n/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
  [/^(RIFF|RF64|BW64).{4}WAVE/s, "audio/wav"],
  [/^OggS\0/, "audio/ogg"],
  [/^fLaC/, "audio/flac"],
  [/^\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\0-\xef]/, "audio/mpeg"],
  [/^\xff[\xf0\xf1\xf8\xf9][\0-\x33\x40-\x73\x80-\xb3\xc0-\xf3]/, "audio/aac"],
  [/^\x1a\x45\xdf\xa3.{0,64}\x42\x82.{1,8}webm/s, "video/webm"],
  [/^\x1a\x45\xdf\xa3.{0,64}\x42\x82.{1,8}matroska/s, "video/x-matroska"],
  [/^RIFF.{4}AVI /s, "video/x-msvideo"],
  [/^\x30\x26\xb2\x75\x8e\x66\xcf\x11/, "video/x-ms-asf"],
  [/^FLV\x01/, "video/x-flv"],
  [/^\0\0\x01\xba[\x21-\x7f]/, "video/mpeg"],
  [/^(G[\0\x40].{186}(G.{187}){2}G|.{4}G[\0\x40].{190}(G.{191}){2}G)/s, "video/mp2t"],
  [/^(.{4}mdat|\0.{3}(moov|wide|free|skip|pnot))/s, "video/quicktime"],
  [/^FORM.{4}AIF[FC]/s, "audio/aiff"],
  [/^#!AMR(-WB)?\n/, "audio/amr"],
  [/^caff\0\x01/, "audio/x-caf"],
  [/^\.snd\0\0/, "audio/x-au"],
  [/^riff\x2e\x91\xcf\x11/, "audio/x-w64"],
  [/^\x0b\x77...[\x20-\x87]/s, "audio/ac3"],
  [/^wvpk....[\x02-\x10]\x04/s, "audio/x-wavpack"],
  [/^BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0/s, "image/bmp"],
  [/^(II\x2a\0|MM\0\x2a)/, "image/tiff"],
];
const ID3_TAG = /^ID3[\x02-\x04]..[\0-\x7f]{4}/s;
const XML_PROLOG = /^(\xef\xbb\xbf)?([ \t\r\n]|<\?.*?\?>|<!--.*?-->)*/s;
const SVG_START = /^(<|<!DOCTYPE[ \t\r\n]+)svg[ \t\r\n>/[]/;

const MAJOR_BRANDS = new Map([["M4A ", "audio/mp4"], ["M4B ", "audio/mp4"], ["qt  ", "video/quicktime"]]);
const BRANDS = [
  [["avif", "avis"], "image/avif"],
  [["heic", "heix", "hevc", "hevx"], "image/heic"],
  [["mif1", "msf1", "crx "], undefined],
  [["isom", "iso2", "iso4", "iso5", "iso6", "mp41", "mp42", "avc1", "dash", "M4V "], "video/mp4"],
  [["3gp4", "3gp5", "3gp6", "3gp7", "3g2a", "3g2b"], "video/3gpp"],
  [["f4v ", "XAVC", "MSNV", "mmp4", "isml"], "video/mp4"],
];

const bySignature = (head) => SIGNATURES.find(([pattern]) => pattern.test(head))?.[1];

/** Of the ID3 tag that `data` starts with, or 0. */
export function tagSize(data) {
  return ID3_TAG.test(data.toString("latin1", 0, 10)) ? endOfTag(data) : 0;
}

function isLayerTwo(data) {
  const next = data.subarray(frameSize(data) || data.length);
  return frameSize(next) > 0 && next[1] === data[1];
}

function endOfTag(data) {
  const size = data.subarray(6, 10).reduce((sum, digit) => sum * 128 + digit, 0);
  return (data[5] & 0x10 ? 20 : 10) + size;
}

function afterTag(data) {
  const end = endOfTag(data);
  const type = bySignature(data.toString("latin1", end, end + 4));
  return type === "audio/flac" || type === "audio/aac" ? type : "audio/mpeg";
}

function byBrands(head, boxSize) {
  const major = head.slice(8, 12);
  const brands = [major, ...(head.slice(16, boxSize).match(/.{4}/gs) ?? [])];
  return MAJOR_BRANDS.get(major) ?? BRANDS.find(([names]) => names.some((name) => brands.includes(name)))?.[1];
}

/** The MIME type, or `undefined` if it is unknown. */
export function typeOf(data) {
  const head = data.toString("latin1", 0, HEAD_BYTES);
  const type = bySignature(head);
  if (type) return type;
  if (ID3_TAG.test(head)) return afterTag(data);
  if (isLayerTwo(data)) return "audio/mpeg";
  if (head.startsWith("ftyp", 4)) return byBrands(head, data.readUInt32BE(0));
  return SVG_START.test(head.replace(XML_PROLOG, "")) ? "image/svg+xml" : undefined;
}

export function sniff(data) {
  const mimeType = typeOf(data);
  if (!mimeType) return { mimeType: null };
  return { mimeType, extension: EXTENSIONS.get(mimeType), ...readDimensions(mimeType, data) };
}

export function validate(data, { types, maxBytes = Infinity, maxEdge = Infinity } = {}) {
  if (data.length > maxBytes) throw new MediaError("too_large", `the file is larger than ${maxBytes} bytes`);
  const invalid = (why) => new MediaError("invalid_media", why);
  const mimeType = typeOf(data);
  if (!mimeType) throw invalid("the file is of no known type");
  if (types && !types.includes(mimeType)) throw invalid(`${mimeType} is not an allowed type`);
  if (!hasDimensions(mimeType)) return { mimeType };
  const size = readDimensions(mimeType, data);
  if (!size) throw invalid(`the ${mimeType} header is broken`);
  if (Math.max(size.width, size.height) > maxEdge) throw invalid(`an edge is longer than ${maxEdge} pixels`);
  return { mimeType, ...size };
}
