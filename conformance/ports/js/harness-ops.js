// From each op of the adapter protocol to a call of the port.
import { ImageTool } from "./assets/tool.js";
import { encodePng, insertText } from "./bytes/png.js";
import { sniff, validate } from "./bytes/sniff.js";
import { Engine } from "./engine/engine.js";
import { MediaError } from "./engine/errors.js";
import { sha256 } from "./engine/hash.js";
import { equal } from "./engine/json.js";
import { GovernedTools } from "./governed/tools.js";
import { listArtifacts, seedArtifacts } from "./harness-store.js";
import { runLoop } from "./loop/loop.js";
import { HostPath } from "./wire/inputs.js";

const decode = (base64) => Buffer.from(base64, "base64");
const digest = (file) => ({ size: file.length, sha256: sha256(file) });

let loaded;
function engineFor({ styles, routes = {} }) {
  if (!loaded || !equal(loaded.source, [styles, routes]))
    loaded = { source: [styles, routes], engine: new Engine(styles, routes) };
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

const imageTool = (run) => new ImageTool(engineFor(run));
const governed = (run, options) => new GovernedTools(engineFor(run), options);

const OPS = {
  generate: (run, options) => engineFor(run).generate(run.verb, withHostFiles(run), options),
  tool: (run, options) => engineFor(run).callTool(run.tool, run.args, options),
  tools: (run) => engineFor(run).tools(),
  resume: (run, options) => engineFor(run).resume(run.handle, options),
  cancelJob: (run, options) => engineFor(run).cancelJob(run.handle, options),

  sniff: (run) => sniff(decode(run.data)),
  validate: (run) => validate(decode(run.data), run.bounds),
  encodePng: (run) => digest(encodePng(run.width, run.height, decode(run.pixels), run.alpha)),
  insertText: (run) => digest(insertText(decode(run.data), run.keyword, run.text)),

  imageGenerate: (run, options) => imageTool(run).generate(run.args, options),
  imageCheck: (run) => imageTool(run).check(run.args),
  imageTool: (run) => imageTool(run).definition(),
  imageProviders: (run) => imageTool(run).providers(run.env),

  roster: (run, options) => governed(run, options).roster(),
  dispatch: (run, options) => governed(run, options).dispatch(run),
  dispatchAll: (run, options) => dispatchAll(governed(run, options), run.toolCalls),
  decide: (run, options) => governed(run, options).decide(run.invocationId, run.decision),
  seedArtifacts: (run, options) => seedArtifacts(run.artifacts, options),
  listArtifacts: (run, options) => governed(run, options).withStore(listArtifacts),

  runLoop: (run, options) => runLoop(engineFor(run), { ...run, hostTools: run.hostTools?.map(hostTool) }, options),
};

export function perform(run, options) {
  if (!Object.hasOwn(OPS, run.op)) throw new MediaError("invalid_argument", `unknown op "${run.op}"`);
  return OPS[run.op](run, options);
}
