// Makes one generateImage call with Vercel's AI SDK. The job is the one argument; see processes.py.
import "./loopback.js";

const { provider, model, ...call } = JSON.parse(process.argv[2]);
const { generateImage } = await import("ai");
const create =
  provider === "xai"
    ? (await import("@ai-sdk/xai")).createXai
    : (await import("@ai-sdk/black-forest-labs")).createBlackForestLabs;
const baseURL = `${process.env.MEDIACONFORM_BASE_URL}/v1`;
globalThis.AI_SDK_LOG_WARNINGS = false;

try {
  const { images } = await generateImage({ model: create({ baseURL }).image(model), ...call });
  for (const image of images) console.log(image.base64);
} catch (error) {
  console.error(error);
  process.exitCode = 4;
}
