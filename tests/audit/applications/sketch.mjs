// Command, a sketch on xAI. It shows the paid link before it tries to download it.
import { downloadPng, post, rateLimit, record, retry, save } from "./shared_node.mjs";

const url = `${process.env.XAI_API_BASE}/v1/images/generations`;
const headers = { authorization: `Bearer ${process.env.XAI_API_KEY}` };

async function generate(prompt) {
  const body = { model: "grok-imagine-image", prompt, response_format: "url" };
  try {
    return (await retry(() => post(url, headers, body), rateLimit)).data?.[0];
  } catch (error) {
    const refused = error.status >= 400 && error.status < 500 && error.status !== 408;
    throw new Error(refused ? error.message : `${error.message}. It may be billed: check before trying again`);
  }
}

try {
  const image = await generate(process.argv[2] ?? "a pencil sketch of a fox");
  if (image?.url) record(image.url);
  if (image?.respect_moderation === false) throw new Error("the image was moderated");
  if (!image?.url) throw new Error("the reply has no image");
  console.log(save("sketch.png", await downloadPng(image.url)));
} catch (error) {
  console.error(`no sketch: ${error.message}`);
  process.exitCode = 1;
}
