// The tools of a run (LOOP-9, LOOP-10, LOOP-12). Each is a definition with `paid` and `run(args, {step, callId})`.
import { ImageTool } from "../assets/tool.js";
import { MediaError } from "../engine/errors.js";
import { KINDS } from "../engine/files.js";
import { GovernedTools } from "../governed/tools.js";

function styleTools(engine, options) {
  return engine
    .tools()
    .map((tool) => ({ ...tool, paid: true, run: (args) => engine.callTool(tool.name, args, options) }));
}

function imageTool(engine, options) {
  const tool = new ImageTool(engine);
  const asAnswer = ({ message, cost_usd }) => ({ isError: true, output: message, cost_usd });
  return { ...tool.definition(), paid: true, run: (args) => tool.generate(args, options).catch(asAnswer) };
}

function outcomeAsAnswer({
  status,
  invocation_id,
  reason_code,
  result,
  text,
  message = "The call is waiting for approval.",
}) {
  const metadata = { status, invocation_id, reason_code };
  if (!result) return { isError: true, output: message, metadata };
  const { type } = KINDS[result.media_type.split("/")[0]];
  return {
    output: text,
    metadata,
    parts: [{ type, mimeType: result.media_type, url: `artifact:${result.artifact_id}` }],
  };
}

async function governedTools(engine, options) {
  const tools = new GovernedTools(engine, options);
  const runnerOf = (tool) => async (args, place) => outcomeAsAnswer(await tools.dispatch({ tool, args, ...place }));
  return (await tools.roster()).map((definition) => ({ ...definition, run: runnerOf(definition.name) }));
}

export async function makeRoster(engine, hostTools, options) {
  const others = [...(options.permits ? [imageTool(engine, options)] : []), ...hostTools];
  if (!options.storeDir) return [...styleTools(engine, options), ...others];
  const paid = others.find((tool) => tool.paid);
  if (paid)
    throw new MediaError(
      "invalid_argument",
      `run: "${paid.name}" spends money without approval, so a governed run cannot have it`,
    );
  return [...(await governedTools(engine, options)), ...others];
}
