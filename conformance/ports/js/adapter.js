// Puts the engine behind the adapter protocol (specs/adapter-protocol.md).
import { describeError } from "./engine/errors.js";
import { parse, stringify } from "./engine/json.js";
import { HarnessClock } from "./harness-clock.js";
import { perform } from "./harness-ops.js";

const CAPABILITIES = ["core", "clock", "bytes", "safety", "download", "recovery", "wire", "assets", "governed", "run-files"];

const send = (message) => process.stdout.write(`${stringify(message)}\n`);
const blockForever = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);

let capabilities;
function greet({ realTime }) {
  capabilities = CAPABILITIES.filter((name) => !(realTime && name === "clock"));
  send({ type: "hello", protocol: 1, name: "js", version: "0.1.0", capabilities });
}

const calls = new Map(); // Kept after the answer, so that work which a call left on its clock still shows.
async function answer(run) {
  const { id } = run;
  const { cancelAfterProgress, cancelAt, pauseAt, approval, ...given } = run.options;
  const options = { ...given, approver: () => approval };
  const canceller = new AbortController();
  const clock = capabilities.includes("clock") ? new HarnessClock((message) => send({ ...message, id })) : undefined;
  const progress = [];
  const onProgress = (update) => {
    if (progress.push(update) === cancelAfterProgress) canceller.abort();
  };
  const onEvent = (event) => {
    send({ type: "event", id, event });
    if (event.name === cancelAt) canceller.abort();
    if (event.name === pauseAt) blockForever();
  };
  calls.set(id, { clock, canceller });
  try {
    const result = await perform(run, { ...options, env: run.env, signal: canceller.signal, clock, onProgress, onEvent });
    send({ type: "result", id, result, progress });
  } catch (error) {
    send({ type: "result", id, error: describeError(error), progress });
  }
}

// node:readline would also end a line at "\r", which PROTO-1 does not.
async function* lines(stream) {
  let line = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const [first, ...rest] = chunk.split("\n");
    line += first;
    for (const next of rest) {
      yield line;
      line = next;
    }
  }
}

for await (const line of lines(process.stdin)) {
  const message = parse(line);
  if (message.type === "hello") greet(message);
  else if (message.type === "run") answer(message); // Not awaited: `time` and `cancel` arrive while it runs.
  else if (message.type === "time") calls.get(message.id)?.clock.advance(message.nowMs);
  else if (message.type === "cancel") calls.get(message.id)?.canceller.abort();
}
for (const call of calls.values()) call.canceller.abort();
