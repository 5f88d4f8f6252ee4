// Speaks the adapter protocol: one JSON message a line, on stdin and stdout. `core` and `clock` need no change here.
import { Console } from "node:console";
import { Clock } from "./adapter-clock.mjs";

// JSON.parse would round a large integer, so it crosses as a string with a tag that no data has.
const TAG = crypto.randomUUID();
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const isBig = (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
const plainStringify = JSON.stringify;
let givenIntegers = new Set();

function parse(line) {
  const tagged = line.replace(STRING_OR_NUMBER, (token) => (isBig(token) ? `"${TAG}${token}"` : token));
  const found = [];
  const message = JSON.parse(tagged, (_, item) => {
    if (typeof item !== "string" || !item.startsWith(TAG)) return item;
    found.push(BigInt(item.slice(TAG.length)));
    return found.at(-1);
  });
  if (message.type === "run") givenIntegers = new Set(found);
  return message;
}

function stringify(value, isExact = (item) => typeof item === "bigint", replacer = null, space = "") {
  function tag(key, item) {
    const replaced = replacer ? replacer.call(this, key, item) : item;
    return isExact(replaced) ? TAG + replaced : replaced;
  }
  return plainStringify(value, tag, space)?.replace(new RegExp(`"${TAG}(-?\\d+)"`, "g"), "$1");
}

// Only the integers of this call are let through. A BigInt that the port makes itself is refused, as it is for users.
JSON.stringify = (value, replacer, space) =>
  givenIntegers.size && !Array.isArray(replacer)
    ? stringify(value, (item) => givenIntegers.has(item), replacer, space)
    : plainStringify(value, replacer, space);

const send = (message) => process.stdout.write(stringify(message) + "\n");
let kept = {}; // the engine lives while the styles stay the same, so that state which leaks between calls shows

async function perform(message, call, createEngine) {
  // The variables stay until the next call, so that work which the port leaves running can still show itself.
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, message.env);
  const key = stringify(message.styles);
  if (kept.key !== key) kept = { key, engine: await createEngine(message.styles) };
  if (message.op === "generate") return kept.engine.generate(message.verb, message.args, call);
  if (message.op === "tool") return kept.engine.callTool(message.tool, message.args, call);
  if (message.op === "tools") return kept.engine.listTools();
  const todo = `is not finished: add the op ${message.op} to perform() in adapter-protocol.mjs`;
  throw Object.assign(new Error(todo), { code: "unimplemented" });
}

function describe(error) {
  const message = String(error?.message ?? error);
  return error?.code === "unimplemented" ? { code: error.code, message } : { message }; // `safety` wants more fields here
}

async function run(message, { clock, canceller }, createEngine) {
  const { id, env, options } = message;
  const progress = [];
  const call = { env, clock, providerOptions: options.providerOptions, signal: canceller.signal };
  call.onEvent = (event) => void send({ type: "event", id, event });
  call.onProgress = (update) => {
    if (progress.push(update) === options.cancelAfterProgress) canceller.abort();
  };
  let outcome = await perform(message, call, createEngine).then(
    (result) => ({ result: result ?? null }),
    (error) => ({ error: describe(error) }),
  );
  // A port that ignores the signal, and ends well, must not be reported as cancelled.
  if (canceller.signal.aborted && (outcome.error || outcome.result?.isError)) {
    outcome = { error: { code: "cancelled", message: "cancelled" } };
  }
  send({ type: "result", id, ...outcome, progress });
}

export async function serve(hello, createEngine) {
  globalThis.console = new Console(process.stderr); // stdout is for messages
  const calls = new Map(); // by id, and kept: `time` may come for a call that has ended
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const message of lines.map(parse)) {
      const { type, id } = message;
      if (message.realTime) hello.capabilities = hello.capabilities.filter((name) => name !== "clock");
      if (type === "hello") send({ type, protocol: 1, ...hello });
      if (type === "time") calls.get(id)?.clock?.moveTo(message.nowMs);
      if (type === "cancel") calls.get(id)?.canceller.abort();
      if (type === "run") {
        const clock = hello.capabilities.includes("clock") ? new Clock(id, send) : undefined;
        calls.set(id, { clock, canceller: new AbortController() });
        run(message, calls.get(id), createEngine); // not awaited: `time` and `cancel` come while it runs
      }
    }
  }
  process.exit(); // even if the port has left a timer running
}
