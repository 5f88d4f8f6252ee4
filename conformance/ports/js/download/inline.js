// Media whose bytes are at hand: a reply's body, base64 or a `data:` URI (OUT-5 to OUT-7, FETCH-8).
import { HEAD_BYTES, typeOf } from "../bytes/sniff.js";
import { MediaError } from "../engine/errors.js";
import { KINDS } from "../engine/files.js";
import { isHttp } from "../engine/url.js";
import { decodeDataUri, decodePayload, isDataUri } from "./data-uri.js";
import { isCutShort } from "./ending.js";
import { save } from "./folder.js";
import { identify } from "./label.js";

const MAX_HELD_BYTES = 512 * 2 ** 20;
const MAX_KEPT_OF_A_DOWNLOAD = 16 * 2 ** 20;

const maxFileBytes = ({ options }) => options.maxDownloadBytes ?? 2 ** 31;
const labelOf = (call, reply) => call.redactor.hide(reply.headers["content-type"] ?? "");

function decode({ verb, redactor }, { uri, base64, label }) {
  const media = uri ? decodeDataUri(uri) : { label, bytes: decodePayload(base64, label) };
  if (!media?.bytes) throw new MediaError("invalid_media", `${verb}: an inline file does not decode`);
  return { bytes: media.bytes, label: redactor.hide(media.label ?? "") };
}

const isOpenEnded = ({ headers }) => !headers["content-length"] && !headers["transfer-encoding"];

const asData = (call, type, { bytes, label, openEnded }) => ({
  type,
  mimeType: identify(call, bytes.subarray(0, HEAD_BYTES), label, bytes, openEnded).mimeType,
  data: bytes.toString("base64"),
});

/** Whether it gives a good file, of a type that its bytes or its label tell (OUT-23). */
export function isWholeMedia(call, inline) {
  try {
    const { bytes, label } = decode(call, inline);
    return identify(call, bytes.subarray(0, HEAD_BYTES), label, bytes).mimeType !== "application/octet-stream";
  } catch {
    return false;
  }
}

/** The error for a reply that is not JSON. If it is whole media, the error has it (JOB-24). */
export function withMedia(call, notJson) {
  const { bytes } = notJson;
  const mimeType = call.entry.kind !== "text" && bytes && typeOf(bytes.subarray(0, HEAD_BYTES));
  if (!mimeType || isCutShort(mimeType, bytes)) return notJson;
  const error = new MediaError("provider_error", `${notJson.message}, but a file of the type ${mimeType}`);
  return Object.assign(error, { inline: [asData(call, KINDS[call.entry.kind].type, { bytes, label: "" })] });
}

export function saveInline(call, inline) {
  const { bytes, label } = decode(call, inline);
  if (bytes.length > maxFileBytes(call)) {
    throw new MediaError("too_large", `${call.verb}: the file is larger than ${maxFileBytes(call)} bytes`);
  }
  return save(call, [bytes], label);
}

export async function saveBody(call, reply) {
  const chunks = call.http.chunks(reply, maxFileBytes(call), MAX_KEPT_OF_A_DOWNLOAD);
  const saved = await save(call, chunks, labelOf(call, reply), isOpenEnded(reply)).finally(() => reply.destroy());
  call.http.receipts.dropLatest();
  return saved;
}

/** Holds a body that is not large, so that a disk which fails cannot lose it (PAID-2). */
async function saveHolding(call, type, reply) {
  const label = labelOf(call, reply);
  const chunks = call.http.chunks(reply, maxFileBytes(call), MAX_HELD_BYTES);
  const held = [];
  for (let size = 0, next; !(next = await chunks.next()).done; ) {
    held.push(next.value);
    if ((size += next.value.length) > MAX_HELD_BYTES)
      return { type, ...(await save(call, joined(held, chunks), label).finally(() => reply.destroy())) };
  }
  const bytes = Buffer.concat(held);
  try {
    return { type, ...(await save(call, [bytes], label, isOpenEnded(reply))) };
  } catch (error) {
    if (error.code === "save_failed") error.inline = [asData(call, type, { bytes, label })];
    throw error;
  }
}

async function* joined(...sources) {
  for (const source of sources) yield* source;
}

/** The finished file of a reply that is itself the media. */
export async function receiveBody(call, reply) {
  if (reply.statusCode === 206) {
    throw new MediaError("invalid_media", `${call.verb}: the reply is only a part of a file (HTTP 206)`);
  }
  const { type } = KINDS[call.entry.kind];
  if (call.options.outputDir) return saveHolding(call, type, reply);
  return asData(call, type, { bytes: await call.http.bytes(reply), label: labelOf(call, reply), openEnded: isOpenEnded(reply) });
}

/** The files that are inline and whole, as `data` (PAID-2). */
export function heldInline(call, files) {
  return files.flatMap(({ type, url, inline = isDataUri(url) && { uri: url } }) => {
    try {
      return inline ? asData(call, type, decode(call, inline)) : [];
    } catch {
      return [];
    }
  });
}

/** The fields of an error that comes after these files were finished (JOB-20). */
export function wayBackTo(files) {
  const inline = files.filter((file) => file.data);
  const unsaved = files.filter((file) => !file.path && isHttp(file.url)).map((file) => file.url);
  return { files: files.filter((file) => file.path), unsaved, ...(inline.length > 0 && { inline }) };
}

/** The files of a result that is not saved. A bad one is left out, since an error could not carry the good ones. */
export function presentAll(call, files) {
  let failure;
  const presented = files.flatMap(({ inline, ...file }) => {
    if (!inline) return { ...file, url: call.redactor.hideInUrl(file.url) };
    try {
      return asData(call, file.type, decode(call, inline));
    } catch (error) {
      failure ??= error;
      return [];
    }
  });
  if (failure && presented.length === 0) throw failure;
  return presented;
}
