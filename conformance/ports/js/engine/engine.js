// The engine's two faces: functions and tools.
import { downloadAll } from "../download/download.js";
import { prepareFolder } from "../download/folder.js";
import { buildBody } from "./body.js";
import { Call } from "./call.js";
import { MediaError } from "./errors.js";
import { readOptions } from "./options.js";
import { readOutput } from "./result.js";
import { loadStyle } from "./style.js";
import { VERBS } from "./verbs.js";

export class Engine {
  #routes = new Map();

  constructor(styles) {
    const loaded = styles.map(loadStyle);
    for (const verb of Object.keys(VERBS)) {
      const style = loaded.find(({ verbs }) => verb in verbs);
      if (style) this.#routes.set(verb, style);
    }
  }

  /** The options are those of the specs, and `env`, `signal`, `onProgress` and `clock`. */
  async generate(verb, args, rawOptions = {}) {
    const options = readOptions(verb, rawOptions);
    const style = this.#routes.get(verb);
    if (!style) throw new MediaError("invalid_argument", `media: no style supports "${verb}"`);
    const entry = style.verbs[verb];
    const body = buildBody(verb, entry, args, options.providerOptions);
    const call = new Call(verb, style, options);
    const saves = options.outputDir && entry.kind !== "text";
    if (saves) await prepareFolder(verb, options.outputDir);
    try {
      const { reply, status } = await call.run(body);
      const { files, text } = readOutput(verb, entry, reply);
      const hide = (value) => call.redactor.hide(value);
      const linked = (file) => ({ ...file, url: call.redactor.hideInUrl(file.url) });
      return {
        files: saves ? await downloadAll(call, files) : files.map(linked),
        ...(text !== undefined && { text: hide(text) }),
        ...(call.jobId && { jobId: hide(call.jobId) }),
        status: call.jobId ? hide(status) : status,
      };
    } catch (error) {
      if (error instanceof MediaError) error.mayBeCharged = call.mayBeCharged;
      throw error;
    }
  }

  tools() {
    return [...this.#routes].map(([verb, style]) => {
      const { tool, description, args, required } = VERBS[verb];
      const isMapped = (name) => name in style.verbs[verb].args;
      const properties = Object.fromEntries(Object.entries(args).filter(([name]) => isMapped(name)));
      const inputSchema = { type: "object", properties, required: required.filter(isMapped) };
      return { name: tool, description, source: "media", inputSchema };
    });
  }

  /** Rejects only for a tool that is not offered, or when the call is cancelled. */
  async callTool(name, args, options = {}) {
    const verb = [...this.#routes.keys()].find((each) => VERBS[each].tool === name);
    if (!verb) throw new MediaError("invalid_argument", `media: no tool named "${name}"`);
    try {
      const { files, text, ...job } = await this.generate(verb, args, options);
      const metadata = { source: "media", verb, ...job };
      if (text !== undefined) return { isError: false, output: text, metadata };
      const { kind } = this.#routes.get(verb).verbs[verb];
      const places = files.map((file) => file.path ?? file.url);
      return { isError: false, output: `${kind} ready: ${places.join("\n")}`, parts: files, metadata };
    } catch (error) {
      options.signal?.throwIfAborted();
      return { isError: true, output: error.message };
    }
  }
}
