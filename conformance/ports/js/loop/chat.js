// The model of a run, behind a chat-completions endpoint (LOOP-1, LOOP-3, LOOP-8).
import { Call } from "../engine/call.js";
import { MediaError } from "../engine/errors.js";
import { jsonBody } from "../engine/http.js";
import { isObject } from "../engine/json.js";
import { read } from "../engine/paths.js";
import { onBase, parseUrl } from "../engine/url.js";

export class Chat {
  constructor({ baseUrl, model, keyEnv }, options) {
    this.model = model;
    this.url = typeof baseUrl === "string" && parseUrl(onBase(baseUrl, "/chat/completions"));
    if (!this.url) throw new MediaError("invalid_argument", "chat: baseUrl must be an http(s) URL");
    const style = { baseUrl, auth: keyEnv && { env: [keyEnv], prefix: "Bearer " } };
    this.call = new Call({ verb: "chat", style, entry: {} }, options);
  }

  /** Gives the model's next message, as `{content, calls}`. A call is `{id, name, arguments}`. */
  async ask(messages, tools) {
    const { call, url, model } = this;
    const body = jsonBody({ model, messages, ...(tools.length > 0 && { tools }) });
    const reply = await call.within(call.timeoutMs, (deadline) =>
      call.provider.start({ url, method: "POST", body }, deadline),
    );
    const message = read(reply, "choices.0.message");
    const [content, toolCalls] = [message?.content ?? null, message?.tool_calls ?? []];
    if (isObject(message) && typeof (content ?? "") === "string" && Array.isArray(toolCalls)) {
      const calls = toolCalls.map((each) => ({
        id: read(each, "id"),
        name: read(each, "function.name"),
        arguments: read(each, "function.arguments"),
      }));
      if (calls.flatMap(Object.values).every((value) => typeof value === "string")) return { content, calls };
    }
    throw new MediaError("provider_error", "chat: the reply has no well-formed message");
  }
}
