// A mediaconform adapter: one JSON message a line on stdin and stdout. Log with console.error, never console.log.
const HELLO = { type: "hello", protocol: 1, name: "my-js-port", version: "0.0.0", capabilities: ["core"] };

// ---- Your port: replace these bodies with calls to it. ----

// `call` has env, providerOptions, onProgress({verb, jobId, status}) and signal, an AbortSignal.
// A whole number beyond 2^53 comes as a BigInt, and may go back as one.
function createEngine(styles) {
  const todo = (method, rule) => {
    throw new Error(`Next: make ${method}() in adapter.js call your port. See: mediaconform explain ${rule}`);
  };
  return {
    generate: async (verb, args, call) => todo("generate", "RESULT-2"),
    callTool: async (name, args, call) => todo("callTool", "TOOL-4"),
    listTools: () => todo("listTools", "TOOL-1"),
  };
}

// ---- The protocol: nothing below needs to change for `core`. ----

// JSON.parse would round a large integer, so it crosses as a string with a tag that no data has.
const TAG = crypto.randomUUID();
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const isBig = (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

function parseJson(text) {
  const tagged = text.replace(STRING_OR_NUMBER, (token) => (isBig(token) ? `"${TAG}${token}"` : token));
  const untag = (_, item) => (typeof item === "string" && item.startsWith(TAG) ? BigInt(item.slice(TAG.length)) : item);
  return JSON.parse(tagged, untag);
}

function stringifyJson(value) {
  const tagged = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? TAG + item : item));
  return tagged.replace(new RegExp(`"${TAG}(-?\\d+)"`, "g"), "$1");
}

// The engine lives for as long as the styles stay the same, so that state which leaks between calls shows.
let kept = {};

function perform(message, call) {
  const key = stringifyJson(message.styles);
  if (kept.key !== key) kept = { key, engine: createEngine(message.styles) };
  if (message.op === "generate") return kept.engine.generate(message.verb, message.args, call);
  if (message.op === "tool") return kept.engine.callTool(message.tool, message.args, call);
  if (message.op === "tools") return kept.engine.listTools();
  throw new Error(`unknown op ${message.op}`);
}

async function run(message) {
  const { providerOptions, cancelAfterProgress } = message.options;
  const controller = new AbortController();
  const progress = [];
  const onProgress = (update) => {
    if (progress.push(update) === cancelAfterProgress) controller.abort();
  };
  let outcome;
  try {
    const call = { env: message.env, providerOptions, onProgress, signal: controller.signal };
    outcome = { result: (await perform(message, call)) ?? null };
  } catch (error) {
    outcome = { error: { message: String(error?.message ?? error) } };
  }
  // A port that ignores the signal, and ends well, must not be reported as cancelled.
  if (controller.signal.aborted && (outcome.error || outcome.result?.isError)) {
    outcome = { error: { code: "cancelled", message: "cancelled" } };
  }
  return { type: "result", id: message.id, ...outcome, progress };
}

async function main() {
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const message of lines.map(parseJson)) {
      const answer = message.type === "hello" ? HELLO : message.type === "run" ? await run(message) : null;
      if (answer) process.stdout.write(stringifyJson(answer) + "\n");
    }
  }
}

main();
