// The engine's two faces: functions and tools.
import { downloadAll } from "../download/download.js";
import { prepareFolder } from "../download/folder.js";
import { presentAll, wayBackTo } from "../download/inline.js";
import { WirePlan } from "../wire/plan.js";
import { badArgument } from "./arguments.js";
import { Call } from "./call.js";
import { CorePlan } from "./core-plan.js";
import { MediaError, namingSaved } from "./errors.js";
import { makeHandle, planForHandle } from "./handle.js";
import { merged } from "./json.js";
import { readOptions } from "./options.js";
import { refuse } from "./rules.js";
import { loadStyle } from "./style.js";
import { VERBS } from "./verbs.js";

function makePlan(verb, style) {
  const { earlier, cancel: _, ...entry } = style.verbs[verb];
  const plan = new (entry.params ? WirePlan : CorePlan)(verb, style);
  if (!earlier) return plan;
  const { idContains = "", baseUrl = style.baseUrl, auth = style.auth, ...changes } = earlier;
  const before = loadStyle({ ...style, baseUrl, ...(auth && { auth }), verbs: { [verb]: merged(entry, changes) } });
  return Object.assign(plan, { earlier: { idContains, plan: new WirePlan(verb, before) } });
}

export class Engine {
  /** A plan for each entry of each style. The first for a verb is the one that it is routed to. */
  #plans;

  /** `routes` gives, for some verbs, the index of the style to use (WIRE-3). */
  constructor(styles, routes = {}) {
    this.styles = styles.map(loadStyle);
    const routed = Object.entries(routes).map(([verb, index]) => {
      const style = Number.isInteger(index) && verb in VERBS && this.styles[index];
      return style?.verbs?.[verb]
        ? makePlan(verb, style)
        : refuse(`the route of "${verb}" leads to no style with that verb`);
    });
    const plansOf = (style) => Object.keys(VERBS).flatMap((verb) => (verb in style.verbs ? makePlan(verb, style) : []));
    this.#plans = [...routed, ...this.styles.flatMap(plansOf)];
  }

  /** The options are those of the specs, and `env`, `signal`, `onProgress`, `onEvent` and `clock`. */
  async generate(verb, args, rawOptions = {}) {
    const options = readOptions(verb, rawOptions);
    const plan = this.#planFor(verb);
    if (!plan) throw new MediaError("invalid_argument", `media: no style supports "${verb}"`);
    const draft = await plan.prepare(args, options);
    const call = new Call(plan, options);
    try {
      return await deliver(call, () => call.run(draft));
    } catch (error) {
      handBack(error, call);
      if (leavesPaidWork(error, call)) PAID.set(error, call);
      throw withJob(error, call.provider.mayBeCharged, call.jobId && makeHandle(call));
    }
  }

  resume(handle, options = {}) {
    return this.#onJob(handle, options, (call) => deliver(call, () => call.resume()));
  }

  cancelJob(handle, options = {}) {
    return this.#onJob(handle, options, (call) => call.cancel());
  }

  tools() {
    return Object.entries(VERBS).flatMap(([verb, { tool, description, args, required }]) => {
      const plan = this.#planFor(verb);
      if (!plan) return [];
      const isMapped = (name) => name in plan.mapped;
      const properties = Object.fromEntries(Object.entries(args).filter(([name]) => isMapped(name)));
      const inputSchema = { type: "object", properties, required: required.filter(isMapped) };
      return { name: tool, description, source: "media", inputSchema };
    });
  }

  /** Rejects only for a tool that is not offered, or when the call is cancelled. */
  async callTool(name, args, options = {}) {
    const plan = this.#plans.find(({ verb }) => VERBS[verb].tool === name);
    if (!plan) throw new MediaError("invalid_argument", `media: no tool named "${name}"`);
    const { verb, entry } = plan;
    try {
      const hostOnly = Object.keys(args).find((each) => args[each] != null && entry.params?.[each]?.hostOnly);
      if (hostOnly) throw badArgument(verb, hostOnly, "is for the host alone");
      const { files, text, ...job } = await this.generate(verb, args, options);
      const metadata = { source: "media", verb, ...job };
      if (text !== undefined) return { isError: false, output: text, metadata };
      const places = files.map((file) => file.path ?? file.url ?? `[inline ${file.mimeType}]`);
      return { isError: false, output: `${entry.kind} ready: ${places.join("\n")}`, parts: files, metadata };
    } catch (error) {
      options.signal?.throwIfAborted();
      const output = PAID.has(error) ? `${error.message}\n${paidNote(error)}${repliesNote(error, PAID.get(error))}` : error.message;
      return { isError: true, output, ...(error.inline && { parts: error.inline }) };
    }
  }

  #planFor(verb) {
    return this.#plans.find((plan) => plan.verb === verb);
  }

  async #onJob(handle, options, work) {
    const plan = planForHandle(handle, this.#plans);
    let call;
    try {
      return await work((call = new Call(plan, readOptions(plan.verb, options), handle)));
    } catch (error) {
      if (call && error instanceof MediaError) Object.assign(error, call.http.receipts.field(call.redactor));
      throw withJob(error, true, handle);
    }
  }
}

/** The errors that a model must not take for an invitation to call again (PAID-1). */
const PAID = new WeakMap();

/** PAID-3. */
function handBack(error, { provider, http, redactor }) {
  if (provider.mayBeCharged && error instanceof MediaError) Object.assign(error, http.receipts.field(redactor));
}

function leavesPaidWork({ code, unsaved }, { entry, provider }) {
  if (unsaved) return true;
  if (entry.params) return provider.mayBeCharged && !["job_failed", "refused"].includes(code);
  return provider.metPassingFault && code !== "job_failed";
}

function paidNote({ handle, unsaved = [] }) {
  const ways = [handle && `Job: ${handle.jobId}`, unsaved.length > 0 && `Not saved: ${unsaved.join(" ")}`];
  return ["This call may have been paid for. Do not repeat it unasked.", ...ways.filter(Boolean)].join(" ");
}

/** PAID-4. */
function repliesNote({ replies = [], handle, unsaved, files, inline, code }, { redactor }) {
  const places = replies.flatMap(({ headers }) => (headers.location ? ` It pointed to: ${headers.location}` : []));
  const isKnown = inline || files?.length > 0 || unsaved?.length > 0 || (handle && code !== "no_result");
  const body = !isKnown && replies.findLast(({ status }) => status < 300)?.body;
  return places.join("") + (body ? ` The reply was: ${redactor.quote(body)}` : "");
}

function withJob(error, mayBeCharged, handle) {
  return error instanceof MediaError ? Object.assign(error, { mayBeCharged }, handle && { handle }) : error;
}

/** Readies the folder, runs the job, and makes its result. */
async function deliver(call, runJob) {
  const { verb, entry, options, redactor } = call;
  const saves = options.outputDir && entry.kind !== "text";
  if (saves) await prepareFolder(verb, options.outputDir);
  const { reply, status } = await runJob();
  // A reply that is itself the file was read, and perhaps saved, as it came.
  const isFile = entry.output?.body;
  const { files, text, unread } = isFile ? { files: [reply] } : call.plan.output(reply, call);
  const finish = saves ? downloadAll : presentAll;
  const finished = isFile ? files : await finish(call, files);
  const failure = call.plan.partialFailure?.(call);
  if (failure) throw Object.assign(namingSaved(failure, saves ? finished : []), wayBackTo(finished));
  return {
    files: finished,
    ...(text !== undefined && { text: redactor.hide(text) }),
    ...(unread?.length > 0 && { unread: redactor.hideInValue(unread) }),
    ...(call.jobId && { jobId: redactor.hide(call.jobId) }),
    status: call.jobId ? redactor.hide(status) : status,
  };
}
