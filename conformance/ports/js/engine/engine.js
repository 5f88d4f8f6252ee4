// The engine's two faces: functions and tools.
import { downloadAll } from "../download/download.js";
import { prepareFolder } from "../download/folder.js";
import { Call } from "./call.js";
import { CorePlan } from "./core-plan.js";
import { MediaError } from "./errors.js";
import { makeHandle, planForHandle } from "./handle.js";
import { readOptions } from "./options.js";
import { loadStyle } from "./style.js";
import { VERBS } from "./verbs.js";

export class Engine {
  /** A plan for each entry of each style. The first for a verb is the one that it is routed to. */
  #plans;

  constructor(styles) {
    this.styles = styles.map(loadStyle);
    this.#plans = Object.keys(VERBS).flatMap((verb) =>
      this.styles.filter(({ verbs }) => verb in verbs).map((style) => new CorePlan(verb, style)),
    );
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
      const { files, text, ...job } = await this.generate(verb, args, options);
      const metadata = { source: "media", verb, ...job };
      if (text !== undefined) return { isError: false, output: text, metadata };
      const places = files.map((file) => file.path ?? file.url);
      return { isError: false, output: `${entry.kind} ready: ${places.join("\n")}`, parts: files, metadata };
    } catch (error) {
      options.signal?.throwIfAborted();
      return { isError: true, output: error.message };
    }
  }

  #planFor(verb) {
    return this.#plans.find((plan) => plan.verb === verb);
  }

  async #onJob(handle, options, work) {
    const plan = planForHandle(handle, this.#plans);
    try {
      return await work(new Call(plan, readOptions(plan.verb, options), handle));
    } catch (error) {
      throw withJob(error, true, handle);
    }
  }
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
  const { files, text } = call.plan.output(reply, call);
  const linked = (file) => ({ ...file, url: redactor.hideInUrl(file.url) });
  return {
    files: saves ? await downloadAll(call, files) : files.map(linked),
    ...(text !== undefined && { text: redactor.hide(text) }),
    ...(call.jobId && { jobId: redactor.hide(call.jobId) }),
    status: call.jobId ? redactor.hide(status) : status,
  };
}
