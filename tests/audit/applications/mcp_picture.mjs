// MCP server, images on Replicate. It hands the picture back inline, and records each prediction.
import { setTimeout as sleep } from "node:timers/promises";
import { downloadPng, json, post, rateLimit, record, retry, serveTool, transient } from "./shared_node.mjs";

const base = `${process.env.REPLICATE_BASE_URL}/v1`;
const headers = { authorization: `Bearer ${process.env.REPLICATE_API_TOKEN}` };

async function wait(id) {
  for (const deadline = Date.now() + 900_000; Date.now() < deadline; await sleep(750)) {
    const { status, output } = await retry(() => json(`${base}/predictions/${id}`, { headers }), transient);
    if (status === "succeeded") return [output].flat().find(Boolean);
    if (["failed", "canceled", "aborted"].includes(status)) throw new Error(`it ended as ${status}`);
  }
  throw new Error("not finished after 15 minutes");
}

await serveTool("picture", "Make a picture, and return it.", async (prompt) => {
  const url = `${base}/models/black-forest-labs/flux-dev/predictions`;
  const { id } = await retry(() => post(url, headers, { input: { prompt, output_format: "png" } }), rateLimit);
  if (!id) throw new Error("the reply has no prediction id: look at the dashboard before trying again");
  record(id);
  try {
    const png = await downloadPng(await wait(id));
    return [
      { type: "image", mimeType: "image/png", data: png.toString("base64") },
      { type: "text", text: `prediction ${id}` },
    ];
  } catch (error) {
    throw new Error(`prediction ${id}: ${error.message}`);
  }
});
