// The type of a fetched file (LABEL-1 to LABEL-3).
import { EXTENSIONS, typeOf } from "../bytes/sniff.js";
import { MediaError } from "../engine/errors.js";

const LEAD = /^(\xef\xbb\xbf)?[ \t\r\n]*/;
const PAGE_OR_JSON = /^(<!doctype html|<html|<head|<body|\{[ \t\r\n]*["}]|\[[ \t\r\n]*[{"\]])/i;

/** A label's type, without its parameters. */
export const essenceOf = (label) => label.split(";")[0].trim().toLowerCase();

function isPageOrJson(head) {
  return PAGE_OR_JSON.test(head.toString("latin1").replace(LEAD, "")) && head.subarray(0, 512).every((byte) => byte >= 9);
}

/** `{mimeType, extension}`, from a file's first bytes and its label. */
export function identify(verb, head, label) {
  const known = typeOf(head);
  if (known) return { mimeType: known, extension: EXTENSIONS.get(known) };
  if (head.length === 0) throw new MediaError("invalid_media", `${verb}: the file is empty`);
  const mimeType = label || "application/octet-stream";
  const essence = essenceOf(mimeType);
  if (essence === "text/html" || essence === "application/json" || isPageOrJson(head)) {
    throw new MediaError("invalid_media", `${verb}: the file is a web page or JSON, not media`);
  }
  return { mimeType, extension: EXTENSIONS.get(essence) ?? "bin" };
}
