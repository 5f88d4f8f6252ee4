// The model of a run, behind a chat-completions endpoint (LOOP-1, LOOP-3, LOOP-8).
import { Call } from "../engine/call.js";
import { MediaError } from "../engine/errors.js";
import { jsonBody } from "../engine/http.js";
import { canonical, isObject, stringify } from "../engine/json.js";
import { checkOptionValues } from "../engine/options.js";
import { read, stringAt } from "../engine/paths.js";
import { BASE_URL, isBaseUrl, onBase, parseUrl } from "../engine/url.js";

const WHOLE = ["", "stop", "tool_calls", "function_call", "end_turn", "stop_sequence", "tool_use", "eos", "eos_token"];

const objectAsText = (value) => (isObject(value) ? stringify(value) : value);

export class Chat {
  constructor({ baseUrl, model, keyEnv, fields = {} }, options) {
    Object.assign(this, { model, fields });
    this.url = isBaseUrl(baseUrl) && parseUrl(onBase(baseUrl, "/chat/completions"));
    if (!this.url) throw new MediaError("invalid_argument", `chat: baseUrl must be ${BASE_URL}`);
    if (!isObject(fields) || ["model", "messages", "tools"].some((name) => name in fields))
      throw new MediaError("invalid_argument", "chat: fields must be an object without model, messages or tools");
    checkOptionValues("chat", fields, { stream: [false], n: [1] });
    const style = { baseUrl, auth: keyEnv && { env: [keyEnv], prefix: "Bearer " } };
    this.call = new Call({ verb: "chat", style, entry: {} }, options);
  }

  /** Gives the model's next message, as `{content, calls, message, status?}`. A call is `{id, name, arguments}`. */
  async ask(messages, tools) {
    const { call, url, model } = this;
    const body = jsonBody({ model, messages, ...(tools.length > 0 && { tools }), ...this.fields });
    const reply = await call.within(call.timeoutMs, (deadline) =>
      call.provider.start({ url, method: "POST", body }, deadline),
    );
    if (reply?.error != null && !reply.choices?.length)
      throw new MediaError("provider_error", `chat: ${call.redactor.quote(canonical(reply.error))}`);
    const message = read(reply, "choices.0.message");
    const parts = Array.isArray(message?.content) ? message.content : undefined;
    const textOfParts = (key) => parts?.map((part) => stringAt(part, key)).join("") ?? "";
    const finish = stringAt(reply, "choices.0.finish_reason").toLowerCase();
    const refusal = stringAt(message, "refusal") || textOfParts("refusal");
    const isRefused = refusal !== "" || /^(content_filter|refusal|safety)/.test(finish);
    if (isRefused || !WHOLE.includes(finish)) {
      const status = isRefused ? "refused" : "incomplete";
      return { status, content: stringAt(message, "content") || textOfParts("text") || refusal, calls: [] };
    }
    const [content, toolCalls] = [parts ? textOfParts("text") : message?.content, message?.tool_calls ?? []];
    if (isObject(message) && typeof (content ?? "") === "string" && Array.isArray(toolCalls)) {
      const calls = toolCalls.map((each) => ({
        id: read(each, "id"),
        name: read(each, "function.name"),
        arguments: objectAsText(read(each, "function.arguments")),
      }));
      if (calls.flatMap(Object.values).every((value) => typeof value === "string"))
        return { content, calls, message };
    }
    throw new MediaError("provider_error", "chat: the reply has no well-formed message");
  }
}
