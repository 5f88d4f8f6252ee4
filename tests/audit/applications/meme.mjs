// Command, a meme on xAI. Bug: it reads Retry-After as milliseconds, and so asks again far too soon.
import { setTimeout as sleep } from "node:timers/promises";
import { downloadPng, record, save } from "./shared_node.mjs";

async function generate(prompt) {
  for (let attempt = 0; ; attempt++) {
    const reply = await fetch(`${process.env.XAI_API_BASE}/v1/images/generations`, {
      method: "POST",
      redirect: "error",
      headers: { authorization: `Bearer ${process.env.XAI_API_KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ model: "grok-imagine-image", prompt, response_format: "url" }),
      signal: AbortSignal.timeout(120_000),
    });
    if (reply.ok) return (await reply.json())?.data?.[0];
    await reply.body?.cancel();
    if (reply.status !== 429 || attempt === 4) throw new Error(`HTTP ${reply.status}`);
    await sleep(Number(reply.headers.get("retry-after")) || 1000 * 2 ** attempt);
  }
}

try {
  const image = await generate("a fox at a laptop, captioned 'it works on my machine'");
  if (image?.url) record(image.url);
  if (!image?.url || image.respect_moderation === false) throw new Error("no image, or a moderated one");
  console.log(save("meme.png", await downloadPng(image.url)));
} catch (error) {
  console.error(`no meme: ${error.message}`);
  process.exitCode = 1;
}
