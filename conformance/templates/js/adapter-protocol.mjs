// Speaks the adapter protocol: one JSON message a line, on stdin and stdout. `core` and `clock` need no change here.
import { Console } from "node:console";
import { isDeepStrictEqual } from "node:util";
import { Clock } from "./adapter-clock.mjs";

// JSON.stringify refuses a BigInt, so one in an answer crosses it as a string with a tag that no data has.
const TAG = crypto.randomUUID();
const TAGGED = new RegExp(`"${TAG}(-?\\d+)"`, "g");

function send(message) {
  const text = JSON.stringify(message, (_, item) => (typeof item === "bigint" ? TAG + item : item));
  process.stdout.write(text.replace(TAGGED, "$1") + "\n");
}

let kept; // the engine lives while the styles stay the same, so that state which leaks between calls shows
let latest; // the call that is running, or that ran last

// For a port that takes these once, when its engine is made.
const host = {
  env: Object.create(null),
  onProgress: (update) => latest.onProgress(update),
  onEvent: (event) => latest.onEvent(event),
};
const latestClock = {
  nowMs: () => latest.clock.nowMs(),
  sleep: (ms) => latest.clock.sleep(ms),
  after: (ms, fire) => latest.clock.after(ms, fire),
};

async function perform(line, call, { createEngine, parseJson }) {
  latest = call;
  host.clock = call.clock && latestClock;
  // The variables stay until the next call, so that work which the port leaves running can still show itself.
  for (const env of [process.env, host.env]) {
    for (const name of Object.keys(env)) delete env[name];
    Object.assign(env, call.env);
  }
  const message = await parseJson(line);
  call.providerOptions = message.options.providerOptions;
  if (!kept || !isDeepStrictEqual(kept.styles, message.styles)) {
    const engine = await createEngine(message.styles, host);
    kept = { engine, styles: (await parseJson(line)).styles }; // a copy, since the port may change its own
  }
  if (message.op === "generate") return withoutNulls(await kept.engine.generate(message.verb, message.args, call));
  if (message.op === "tool") return withoutNulls(await kept.engine.callTool(message.tool, message.args, call));
  if (message.op === "tools") return withoutNulls(await kept.engine.listTools(), true);
  const todo = `is not finished: add the op ${message.op} to perform() in adapter-protocol.mjs`;
  throw Object.assign(new Error(todo), { code: "unimplemented" });
}

/** A record has null where the spec leaves a key out. Other fields hold data, which keeps its nulls. */
function withoutNulls(given, atAnyDepth = false) {
  const value = given?.toJSON?.() ?? given;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, atAnyDepth));
  if (value === null || typeof value !== "object") return value;
  const holdsRecords = (key) => atAnyDepth || ["files", "parts", "metadata"].includes(key);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, item]) => item !== null)
      .map(([key, item]) => [key, holdsRecords(key) ? withoutNulls(item, atAnyDepth) : item]),
  );
}

function describe(error) {
  const message = String(error?.message ?? error);
  if (error?.code === "unimplemented") return { code: error.code, message };
  return { message }; // `safety` wants more fields here
}

async function run({ id, env, options }, line, { clock, canceller }, port) {
  const progress = [];
  const call = { env, clock, signal: canceller.signal };
  call.onEvent = (event) => void send({ type: "event", id, event });
  call.onProgress = (update) => {
    if (progress.push(update) === options.cancelAfterProgress) canceller.abort();
  };
  let outcome = await perform(line, call, port).then(
    (result) => ({ result: result ?? null }),
    (error) => ({ error: describe(error) }),
  );
  // A port that ignores the signal, and ends well, must not be reported as cancelled.
  if (canceller.signal.aborted && (outcome.error || outcome.result?.isError)) {
    outcome = { error: { code: "cancelled", message: "cancelled" } };
  }
  send({ type: "result", id, ...outcome, progress });
}

export async function serve(hello, port) {
  globalThis.console = new Console(process.stderr); // stdout is for messages
  const calls = new Map(); // by id, and kept: `time` may come for a call that has ended
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) {
      const message = JSON.parse(line);
      const { type, id } = message;
      if (message.realTime) hello.capabilities = hello.capabilities.filter((name) => name !== "clock");
      if (type === "hello") send({ type, protocol: 1, ...hello });
      if (type === "time") calls.get(id)?.clock?.moveTo(message.nowMs);
      if (type === "cancel") calls.get(id)?.canceller.abort();
      if (type === "run") {
        const clock = hello.capabilities.includes("clock") ? new Clock(id, send) : undefined;
        calls.set(id, { clock, canceller: new AbortController() });
        run(message, line, calls.get(id), port); // not awaited: `time` and `cancel` come while it runs
      }
    }
  }
  process.exit(); // even if the port has left a timer running
}
