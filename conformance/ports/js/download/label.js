// The type of a fetched file, and whether it is whole media (LABEL, WHOLE).
import { statSync } from "node:fs";
import { EXTENSIONS, HEAD_BYTES, typeOf } from "../bytes/sniff.js";
import { CutShortError, MediaError } from "../engine/errors.js";
import { isCutShort } from "./ending.js";

const RAW_SOUND = /^audio\/(x-)?(l8|l16|l24|pcm[au]?|raw|basic|(a|u|mu)law)$/;
const NOT_MEDIA = /^(text\/.*|multipart\/.*|application\/(.*[+-])?(json|ndjson|xml)|.*\.eventstream)$/;
const CONTROL = /[\0-\x08\x0e-\x1a\x1c-\x1f]/;
const DOCUMENT = /^(\xef\xbb\xbf)?[ \t-\r]*(<[!?a-z]|(?![@-\x7f\xc0-\xff]{4})(\{[ \t-\r]*["}]|\[[ \t-\r]*[{"\]])|data:|event:)/i;
const QUIET = /^([p-\x7f\xf0-\xff]*|[P-_\xd0-\xdf]*|.{0,4})$/;
const SAMPLE_BYTES = { __proto__: null, "audio/pcm": 2, "audio/l16": 2, "audio/l24": 3 };
const WORDS = /^[a-z]{3,}:? [a-z]{2}/i;
const ALWAYS_SIGNED = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const PACKED = /^(\x1f\x8b\x08|\x28\xb5\x2f\xfd)/;

/** A label's type, without its parameters. */
export const essenceOf = (label) => label.split(";")[0].trim().toLowerCase();

const isUtf8 = (head) => !new TextDecoder().decode(head, { stream: true }).includes("\ufffd");

/** `{mimeType, extension}`, from a file's first bytes and its label. `source` is all its bytes, or its path. */
export function identify({ verb, redactor }, head, label, source, openEnded) {
  const essence = essenceOf(label);
  const isRaw = RAW_SOUND.test(essence);
  const start = head.toString("latin1");
  const known = isRaw && !/^(RIFF|OggS|fLaC|ID3)/.test(start) ? undefined : typeOf(head);
  if (known && isCutShort(known, source, openEnded)) throw new CutShortError(verb, known);
  if (known) return { mimeType: known, extension: EXTENSIONS.get(known) };
  const invalid = (why) => new MediaError("invalid_media", `${verb}: the file is ${why}`);
  if (head.length === 0) throw new CutShortError(verb);
  const isProse = isUtf8(head) && !(isRaw && QUIET.test(start));
  if (!CONTROL.test(start.slice(0, 512)) && (DOCUMENT.test(start) || WORDS.test(start) || isProse))
    throw invalid(`text, not media${head.length < HEAD_BYTES ? `: ${redactor.quote(String(head))}` : ""}`);
  if (NOT_MEDIA.test(essence)) throw invalid(`${redactor.quote(essence)}, not media`);
  if (PACKED.test(start)) throw invalid("still compressed");
  if (ALWAYS_SIGNED.includes(essence)) throw invalid(`not the ${essence} that its label says`);
  if (openEnded && (source.byteLength ?? statSync(source).size) % SAMPLE_BYTES[essence]) throw new CutShortError(verb, essence);
  return { mimeType: label || "application/octet-stream", extension: EXTENSIONS.get(essence) ?? "bin" };
}
