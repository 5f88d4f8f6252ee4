// Media whose bytes are at hand: a reply's body, base64 or a `data:` URI (OUT-5 to OUT-7, FETCH-8).
import { MediaError } from "../engine/errors.js";
import { KINDS } from "../engine/files.js";
import { decodeBase64, decodeDataUri } from "./data-uri.js";
import { save } from "./folder.js";
import { identify } from "./label.js";

const maxFileBytes = ({ options }) => options.maxDownloadBytes ?? 2 ** 31;
const labelOf = (call, reply) => call.redactor.hide(reply.headers["content-type"] ?? "");

function decode({ verb, redactor }, { uri, base64, label }) {
  const media = uri ? decodeDataUri(uri) : { label, bytes: decodeBase64(base64) };
  if (!media?.bytes) throw new MediaError("invalid_media", `${verb}: an inline file does not decode`);
  return { bytes: media.bytes, label: redactor.hide(media.label ?? "") };
}

const asData = (verb, type, { bytes, label }) => ({
  type,
  mimeType: identify(verb, bytes, label).mimeType,
  data: bytes.toString("base64"),
});

export function saveInline(call, inline) {
  const { bytes, label } = decode(call, inline);
  if (bytes.length > maxFileBytes(call)) {
    throw new MediaError("too_large", `${call.verb}: the file is larger than ${maxFileBytes(call)} bytes`);
  }
  return save(call.verb, call.options.outputDir, [bytes], label);
}

export function saveBody(call, reply) {
  const chunks = call.http.chunks(reply, maxFileBytes(call));
  return save(call.verb, call.options.outputDir, chunks, labelOf(call, reply)).finally(() => reply.destroy());
}

/** The finished file of a reply that is itself the media. */
export async function receiveBody(call, reply) {
  if (reply.statusCode === 206) {
    throw new MediaError("invalid_media", `${call.verb}: the reply is only a part of a file (HTTP 206)`);
  }
  const { type } = KINDS[call.entry.kind];
  if (call.options.outputDir) return { type, ...(await saveBody(call, reply)) };
  return asData(call.verb, type, { bytes: await call.http.bytes(reply), label: labelOf(call, reply) });
}

/** The files of a result that is not saved. A bad one is left out, since an error could not carry the good ones. */
export function presentAll(call, files) {
  let failure;
  const presented = files.flatMap(({ inline, ...file }) => {
    if (!inline) return { ...file, url: call.redactor.hideInUrl(file.url) };
    try {
      return asData(call.verb, file.type, decode(call, inline));
    } catch (error) {
      failure ??= error;
      return [];
    }
  });
  if (failure && presented.length === 0) throw failure;
  return presented;
}
