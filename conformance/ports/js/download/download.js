// Fetches a result's files, through passing faults and expired URLs (FETCH, SAVE-7, GUARD-1).
import { DEFAULT_TIMEOUT_MS } from "../engine/call.js";
import { MediaError } from "../engine/errors.js";
import { patiently } from "../engine/retry.js";
import { parseUrl } from "../engine/url.js";
import { decodeDataUri } from "./data-uri.js";
import { save } from "./folder.js";
import { addressGuard } from "./guard.js";

const MAX_FILES = 1000;

const isData = (url) => /^data:/i.test(url);
const isHttp = (url) => /^https?:/i.test(url);
const hasExpired = (error) => [400, 401, 403, 404, 410].includes(error.status);

export async function downloadAll(call, files) {
  const hide = (text) => call.redactor.hide(text);
  if (files.length > MAX_FILES) {
    const error = new MediaError("too_large", `${call.verb}: the result has more than ${MAX_FILES} files`);
    throw Object.assign(error, { files: [], unsaved: files.map((file) => file.url).filter(isHttp).map(hide) });
  }
  const saved = [];
  const unsaved = [];
  let failure;
  for (const [index, { type }] of files.entries()) {
    try {
      const limitMs = Math.max(call.timeoutMs, DEFAULT_TIMEOUT_MS);
      const file = await call.within(limitMs, (deadline) => download(call, files, index, deadline));
      saved.push({ type, ...file, ...(isHttp(files[index].url) && { url: hide(files[index].url) }) });
    } catch (error) {
      call.options.signal?.throwIfAborted();
      failure ??= error;
      if (isHttp(files[index].url)) unsaved.push(hide(files[index].url));
    }
  }
  if (!failure) return saved;
  if (saved.length > 0) failure.message += ` (saved: ${saved.map((file) => file.path).join(", ")})`;
  throw Object.assign(failure, { files: saved, unsaved });
}

/** Saves `files[index]`. A refresh replaces what is in `files`, so that the later files gain by it. */
async function download(call, files, index, deadline) {
  for (let refreshed = false; ; refreshed = true) {
    try {
      return await patiently(() => attempt(call, files[index], deadline), deadline, call.intervalMs);
    } catch (error) {
      if (!hasExpired(error)) throw error;
      const fresh = refreshed ? [] : await freshFiles(call, deadline);
      if (fresh.length !== files.length) {
        throw new MediaError("expired", `${call.verb}: the file's URL has expired (${error.message})`);
      }
      Object.assign(files, fresh);
    }
  }
}

async function freshFiles(call, deadline) {
  try {
    const reply = await call.refresh(deadline);
    return reply === undefined ? [] : call.plan.output(reply, call).files;
  } catch (error) {
    if (error instanceof MediaError) return [];
    throw error;
  }
}

async function attempt(call, { url: address }, { signal }) {
  const { verb, http, redactor } = call;
  const { outputDir, maxDownloadBytes = 2 ** 31 } = call.options;
  if (isData(address)) {
    const { label, bytes } = decodeDataUri(address) ?? {};
    if (!bytes) throw new MediaError("invalid_media", `${verb}: a data: URI does not decode`);
    if (bytes.length > maxDownloadBytes) {
      throw new MediaError("too_large", `${verb}: the file is larger than ${maxDownloadBytes} bytes`);
    }
    return save(verb, outputDir, [bytes], redactor.hide(label));
  }
  const url = parseUrl(address);
  if (!url) throw new MediaError("refused", `${verb}: not an http(s) or data: URL: ${redactor.quote(address)}`);
  const { reply } = await http.open({ url, method: "GET", signal, guard: addressGuard(call) });
  if (reply.statusCode !== 200) throw await http.statusError(reply);
  const label = redactor.hide(reply.headers["content-type"] ?? "");
  return save(verb, outputDir, http.chunks(reply, maxDownloadBytes), label).finally(() => reply.destroy());
}
