// MCP server, images on BFL. Bug: polls follow redirects, and fetch carries x-key to the other host.
import { setTimeout as sleep } from "node:timers/promises";
import { downloadPng, json, post, rateLimit, record, retry, save, serveTool, transient } from "./shared_node.mjs";

const base = `${process.env.BFL_API_BASE}/v1`;
const headers = { "x-key": process.env.BFL_API_KEY };
const ENDINGS = ["Error", "Failed", "Request Moderated", "Content Moderated", "Task not found"];

async function wait(id) {
  for (const deadline = Date.now() + 600_000; Date.now() < deadline; await sleep(500)) {
    const task = await retry(() => json(`${base}/get_result?id=${id}`, { headers, redirect: "follow" }), transient);
    if (task.status === "Ready") return task.result?.sample;
    if (ENDINGS.includes(task.status)) throw new Error(task.status);
  }
  throw new Error("not finished after ten minutes");
}

await serveTool("draw", "Draw a picture with FLUX.", async (prompt) => {
  const { id } = await retry(() => post(`${base}/flux-2-pro`, headers, { prompt, output_format: "png" }), rateLimit);
  if (!id) throw new Error("the reply has no task id");
  record(id);
  try {
    return [{ type: "text", text: `Saved ${save("flux.png", await downloadPng(await wait(id)))}` }];
  } catch (error) {
    throw new Error(`task ${id}: ${error.message}`);
  }
});
