// Puts the engine behind the adapter protocol (specs/adapter-protocol.md).
import { ImageTool } from "./assets/tool.js";
import { encodePng, insertText } from "./bytes/png.js";
import { sniff, validate } from "./bytes/sniff.js";
import { Engine } from "./engine/engine.js";
import { describeError, MediaError } from "./engine/errors.js";
import { sha256 } from "./engine/hash.js";
import { equal, parse, stringify } from "./engine/json.js";
import { GovernedTools } from "./governed/tools.js";
import { HarnessClock } from "./harness-clock.js";
import { listArtifacts, seedArtifacts } from "./harness-store.js";
import { runLoop } from "./loop/loop.js";
import { HostPath } from "./wire/inputs.js";

const HELLO = {
  type: "hello",
  protocol: 1,
  name: "js",
  version: "0.1.0",
  capabilities: ["core", "clock", "bytes", "safety", "download", "recovery", "wire", "assets", "governed", "run-files"],
};

const send = (message) => process.stdout.write(`${stringify(message)}\n`);
const decode = (base64) => Buffer.from(base64, "base64");
const digest = (file) => ({ size: file.length, sha256: sha256(file) });

let loaded;
function engineFor({ styles, routes = {} }) {
  if (!loaded || !equal(loaded.source, [styles, routes])) loaded = { source: [styles, routes], engine: new Engine(styles, routes) };
  return loaded.engine;
}

function hostFile(file) {
  if (Array.isArray(file)) return file.map(hostFile);
  return "path" in file ? new HostPath(file.path) : decode(file.base64);
}

function withHostFiles({ args, hostFiles = {} }) {
  return { ...args, ...Object.fromEntries(Object.entries(hostFiles).map(([name, file]) => [name, hostFile(file)])) };
}

function hostTool({ answer, throws, ...definition }) {
  return { ...definition, run: () => (throws === undefined ? answer : Promise.reject(new Error(throws))) };
}

async function dispatchAll(tools, toolCalls) {
  const outcomes = toolCalls.map((toolCall) => tools.dispatch(toolCall));
  await Promise.allSettled(outcomes); // So that none outlives an error of another.
  return Promise.all(outcomes);
}

const blockForever = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);

function perform(run, options) {
  switch (run.op) {
    case "generate":
      return engineFor(run).generate(run.verb, withHostFiles(run), options);
    case "tool":
      return engineFor(run).callTool(run.tool, run.args, options);
    case "tools":
      return engineFor(run).tools();
    case "resume":
      return engineFor(run).resume(run.handle, options);
    case "cancelJob":
      return engineFor(run).cancelJob(run.handle, options);
    case "imageGenerate":
      return new ImageTool(engineFor(run)).generate(run.args, options);
    case "imageCheck":
      return new ImageTool(engineFor(run)).check(run.args);
    case "imageTool":
      return new ImageTool(engineFor(run)).definition();
    case "imageProviders":
      return new ImageTool(engineFor(run)).providers(run.env);
    case "roster":
      return new GovernedTools(engineFor(run), options).roster();
    case "dispatch":
      return new GovernedTools(engineFor(run), options).dispatch(run);
    case "dispatchAll":
      return dispatchAll(new GovernedTools(engineFor(run), options), run.toolCalls);
    case "decide":
      return new GovernedTools(engineFor(run), options).decide(run.invocationId, run.decision);
    case "seedArtifacts":
      return seedArtifacts(run.artifacts, options);
    case "listArtifacts":
      return new GovernedTools(engineFor(run), options).withStore(listArtifacts);
    case "runLoop":
      return runLoop(engineFor(run), { ...run, hostTools: run.hostTools?.map(hostTool) }, options);
    case "sniff":
      return sniff(decode(run.data));
    case "validate":
      return validate(decode(run.data), run.bounds);
    case "encodePng":
      return digest(encodePng(run.width, run.height, decode(run.pixels), run.alpha));
    case "insertText":
      return digest(insertText(decode(run.data), run.keyword, run.text));
    default:
      throw new MediaError("invalid_argument", `unknown op "${run.op}"`);
  }
}

let running;
async function answer(run) {
  const { id } = run;
  const { cancelAfterProgress, cancelAt, pauseAt, approval, ...given } = run.options;
  const options = { ...given, approver: () => approval };
  const canceller = new AbortController();
  const clock = new HarnessClock((message) => send({ ...message, id }));
  const progress = [];
  const onProgress = (update) => {
    if (progress.push(update) === cancelAfterProgress) canceller.abort();
  };
  const onEvent = (event) => {
    send({ type: "event", id, event });
    if (event.name === cancelAt) canceller.abort();
    if (event.name === pauseAt) blockForever();
  };
  running = { id, clock, canceller };
  try {
    const result = await perform(run, { ...options, env: run.env, signal: canceller.signal, clock, onProgress, onEvent });
    send({ type: "result", id, result, progress });
  } catch (error) {
    send({ type: "result", id, error: describeError(error), progress });
  }
  running = undefined;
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
  if (message.type === "hello") send(HELLO);
  else if (message.type === "run") answer(message); // Not awaited: `time` and `cancel` arrive while it runs.
  else if (message.id !== running?.id) continue;
  else if (message.type === "time") running.clock.advance(message.nowMs);
  else if (message.type === "cancel") running.canceller.abort();
}
running?.canceller.abort();
