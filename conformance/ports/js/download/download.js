// Fetches a result's files, through passing faults and expired URLs (FETCH, SAVE-7, GUARD-1).
import { DEFAULT_TIMEOUT_MS } from "../engine/call.js";
import { MediaError, namingSaved } from "../engine/errors.js";
import { whenReady } from "../engine/pending.js";
import { PAUSES_FOR_SOMETHING_NEW_MS, onceItIsThere, patiently } from "../engine/retry.js";
import { absolute, isHttp, parseUrl } from "../engine/url.js";
import { isDataUri } from "./data-uri.js";
import { addressGuard } from "./guard.js";
import { heldInline, saveBody, saveInline } from "./inline.js";

const MAX_FILES = 1000;
const MAX_TRIES = 10;

const hasExpired = (error) => [400, 401, 403, 404, 410].includes(error.status) && error.code !== "refused";

const located = (call, files) =>
  files.map((file) => (file.url ? { ...file, url: absolute(file.url, call.style.baseUrl) } : file));

export async function downloadAll(call, offered) {
  const files = located(call, offered);
  const hide = (text) => call.redactor.hide(text);
  if (files.length > MAX_FILES) {
    const error = new MediaError("too_large", `${call.verb}: the result has more than ${MAX_FILES} files`);
    throw Object.assign(error, { files: [], unsaved: files.map((file) => file.url).filter(isHttp).map(hide) });
  }
  const saved = [];
  const failed = [];
  const inline = [];
  let failure;
  for (const [index, { type }] of files.entries()) {
    try {
      const limitMs = Math.max(call.timeoutMs, DEFAULT_TIMEOUT_MS);
      const file = await call.within(limitMs, (deadline) => download(call, files, index, deadline));
      saved.push({ type, ...file, ...(isHttp(files[index].url) && { url: hide(files[index].url) }) });
    } catch (error) {
      call.options.signal?.throwIfAborted();
      failure ??= error;
      inline.push(...heldInline(call, [files[index]]));
      failed.push(index);
    }
  }
  if (!failure) return saved;
  namingSaved(failure, saved);
  if (inline.length > 0) failure.inline = inline;
  const unsaved = failed.map((index) => files[index].url).filter(isHttp).map(hide);
  throw Object.assign(failure, { files: saved, unsaved });
}

/** Saves `files[index]`. A refresh replaces what is in `files`, so that the later files gain by it. */
async function download(call, files, index, deadline) {
  const pausesMs = [...PAUSES_FOR_SOMETHING_NEW_MS];
  for (let refreshed = false; ; refreshed = true) {
    try {
      const fetch = () => whenReady(() => persist(call, files, index, deadline), deadline, call.intervalMs);
      return await (isHttp(files[index].url) ? onceItIsThere(fetch, deadline) : fetch());
    } catch (error) {
      if (!hasExpired(error)) throw error;
      const fresh = refreshed ? [] : await freshFiles(call, deadline);
      if (fresh.length === files.length) Object.assign(files, located(call, fresh));
      else if (error.status === 403 && pausesMs.length > 0) await deadline.wait(pausesMs.shift());
      else throw new MediaError("expired", `${call.verb}: the file's URL has expired (${error.message})`);
    }
  }
}

async function persist(call, files, index, deadline) {
  return await patiently(() => attempt(call, files[index], deadline), deadline, call.intervalMs, MAX_TRIES);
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

async function attempt(call, { url: address, inline }, { signal }) {
  const { verb, http, redactor } = call;
  if (inline || isDataUri(address)) return saveInline(call, inline ?? { uri: address });
  const url = parseUrl(address);
  if (!url) throw new MediaError("refused", `${verb}: not an http(s) or data: URL: ${redactor.quote(address)}`);
  const { reply } = await http.open({ url, method: "GET", signal, guard: addressGuard(call) });
  try {
    if (reply.statusCode !== 200) throw await http.statusError(reply);
    return await saveBody(call, reply);
  } catch (error) {
    call.provider.weigh(error);
    throw error;
  }
}
