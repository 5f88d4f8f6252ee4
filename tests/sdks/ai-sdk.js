// Makes one image or video call with Vercel's AI SDK. The job is the one argument; see processes.py.
import "./loopback.js";

const { provider, model, isVideo, ...call } = JSON.parse(process.argv[2]);
const { generateImage, experimental_generateVideo: generateVideo } = await import("ai");
const create =
  provider === "xai"
    ? (await import("@ai-sdk/xai")).createXai
    : (await import("@ai-sdk/black-forest-labs")).createBlackForestLabs;
const baseURL = `${process.env.MEDIACONFORM_BASE_URL}/v1`;
globalThis.AI_SDK_LOG_WARNINGS = false;

// The SDK's own downloader refuses loopback.
const download = async ({ url }) => ({ data: new Uint8Array(await (await fetch(url)).arrayBuffer()) });

try {
  const { images, videos } = isVideo
    ? await generateVideo({ model: create({ baseURL }).video(model), download, poll: { intervalMs: 1 }, ...call })
    : await generateImage({ model: create({ baseURL }).image(model), ...call });
  for (const file of images ?? videos) console.log(file.base64);
} catch (error) {
  console.error(error);
  process.exitCode = 4;
}
