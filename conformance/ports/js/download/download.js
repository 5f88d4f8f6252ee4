// Fetches a result's files, through passing faults and expired URLs (FETCH, SAVE-7, GUARD-1).
import { DEFAULT_TIMEOUT_MS } from "../engine/call.js";
import { ConnectionError, HttpError, MediaError } from "../engine/errors.js";
import { readOutput } from "../engine/result.js";
import { parseUrl } from "../engine/url.js";
import { decodeDataUri } from "./data-uri.js";
import { save } from "./folder.js";
import { addressGuard } from "./guard.js";

const MAX_FILES = 1000;
const MAX_FAULTS = 5;

const isData = (url) => /^data:/i.test(url);
const isHttp = (url) => /^https?:/i.test(url);
const hasExpired = (error) => error instanceof HttpError && [400, 401, 403, 404, 410].includes(error.status);
const mayPass = (error) =>
  error instanceof ConnectionError ||
  (error instanceof HttpError && (error.status >= 500 || [408, 429].includes(error.status)));

export async function downloadAll(call, files) {
  const urls = files.map((file) => file.url);
  const hide = (text) => call.redactor.hide(text);
  if (urls.length > MAX_FILES) {
    const error = new MediaError("too_large", `${call.verb}: the result has more than ${MAX_FILES} files`);
    throw Object.assign(error, { files: [], unsaved: urls.filter(isHttp).map(hide) });
  }
  const saved = [];
  const unsaved = [];
  let failure;
  for (const [index, { type }] of files.entries()) {
    try {
      const limitMs = Math.max(call.timeoutMs, DEFAULT_TIMEOUT_MS);
      const file = await call.within(limitMs, (deadline) => download(call, urls, index, deadline));
      saved.push({ type, ...file, ...(!isData(urls[index]) && { url: hide(urls[index]) }) });
    } catch (error) {
      call.options.signal?.throwIfAborted();
      failure ??= error;
      if (isHttp(urls[index])) unsaved.push(hide(urls[index]));
    }
  }
  if (!failure) return saved;
  if (saved.length > 0) failure.message += ` (saved: ${saved.map((file) => file.path).join(", ")})`;
  throw Object.assign(failure, { files: saved, unsaved });
}

/** Saves `urls[index]`. A refresh replaces what is in `urls`, so that the later files gain by it. */
async function download(call, urls, index, deadline) {
  let faults = 0;
  let refreshed = false;
  for (;;) {
    try {
      return await attempt(call, urls[index], deadline);
    } catch (error) {
      if (hasExpired(error)) {
        const fresh = refreshed ? [] : await freshUrls(call, deadline);
        if (fresh.length !== urls.length) {
          throw new MediaError("expired", `${call.verb}: the file's URL has expired (${error.message})`);
        }
        Object.assign(urls, fresh);
        refreshed = true;
        faults = 0;
      } else if (mayPass(error) && ++faults < MAX_FAULTS) {
        await deadline.wait(Math.max(call.intervalMs, error.retryAfterMs ?? 0));
      } else {
        throw error;
      }
    }
  }
}

async function freshUrls(call, deadline) {
  if (!call.jobId) return [];
  try {
    const reply = await call.poll(deadline);
    if (!call.entry.poll.done?.includes(call.statusOf(reply))) return [];
    return readOutput(call.verb, call.entry, reply).files.map((file) => file.url);
  } catch (error) {
    if (error instanceof MediaError) return [];
    throw error;
  }
}

async function attempt(call, address, { signal }) {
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
