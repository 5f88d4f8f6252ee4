// The tool loop, and what it keeps of each call (LOOP, PARTS, LEDGER).
import { variable } from "../engine/credentials.js";
import { MediaError } from "../engine/errors.js";
import { MAX_DEPTH } from "../engine/http.js";
import { isObject, stringify, tryParse } from "../engine/json.js";
import { readOptions } from "../engine/options.js";
import { byAlias } from "./aliases.js";
import { Chat } from "./chat.js";
import { makeRoster } from "./roster.js";

const DEFAULT_MAX_STEPS = 16;

export async function runLoop(engine, { chat: endpoint, prompt, hostTools = [] }, rawOptions = {}) {
  const options = readOptions("run", rawOptions);
  const chat = new Chat(endpoint, options);
  const { redactor } = chat.call;
  // A short key turns up by chance, and would spoil a call.
  const hide = (text) => (variable(options.env, endpoint.keyEnv).trim().length >= 8 ? redactor.hide(text) : text);
  const tools = byAlias(await makeRoster(engine, hostTools, options));
  const offered = [...tools].map(([name, tool]) => ({
    type: "function",
    function: { name, description: tool.description, parameters: tool.inputSchema },
  }));
  const messages = [{ role: "user", content: prompt }];
  const gains = { files: [], toolCalls: [], ledger: [], costUsd: 0 };
  try {
    for (let step = 1; ; step++) {
      const { content, calls, message, status = "completed" } = await chat.ask(messages, offered);
      if (calls.length === 0 || step >= (options.maxSteps ?? DEFAULT_MAX_STEPS)) {
        return { status: calls.length === 0 ? status : "max_steps", text: redactor.hide(content ?? ""), ...gains };
      }
      messages.push({ ...message, role: "assistant" });
      for (const call of calls) {
        const tool = tools.get(call.name);
        const [name, args, callId] = [
          tool?.name ?? hide(call.name),
          parseArguments(hide(call.arguments)),
          hide(call.id),
        ];
        const answer = await runTool(tool, args, { step, callId });
        options.signal?.throwIfAborted();
        messages.push({
          role: "tool",
          tool_call_id: call.id,
          content: addGains(gains, { name, args, callId }, answer),
        });
      }
    }
  } catch (error) {
    throw error instanceof MediaError
      ? Object.assign(error, gains, { mayBeCharged: chat.call.provider.mayBeCharged })
      : error;
  }
}

function parseArguments(text) {
  const args = tryParse(text || "{}", MAX_DEPTH);
  return isObject(args) ? args : null;
}

async function runTool(tool, args, place) {
  if (!tool) return { isError: true, output: "No tool of that name is offered." };
  if (!args) return { isError: true, output: "The arguments are not a JSON object." };
  try {
    return await tool.run(args, place);
  } catch (error) {
    return { isError: true, output: error.message };
  }
}

/** Gives the call's output. */
function addGains(gains, { name, args, callId }, { parts, ...answer }) {
  const output = typeof answer.output === "string" ? answer.output : stringify(answer);
  const source = { from: name, callId };
  gains.toolCalls.push({
    name,
    args,
    output,
    isError: answer.isError === true,
    metadata: answer.metadata ?? {},
    ...(parts?.length > 0 && { parts }),
  });
  for (const part of parts ?? []) if (part.type !== "text") gains.files.push({ ...part, ...source });
  if (["number", "bigint"].includes(typeof answer.cost_usd) && answer.cost_usd >= 0) {
    gains.ledger.push({ ...source, costUsd: answer.cost_usd });
    gains.costUsd += Number(answer.cost_usd);
  }
  return output;
}
