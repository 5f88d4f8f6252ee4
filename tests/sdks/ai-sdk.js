// Makes one generateImage call with Vercel's AI SDK. The job is the one argument; see processes.py.
import "./loopback.js";

const { provider, baseURL, apiKey, model, ...call } = JSON.parse(process.argv[2]);
const { generateImage } = await import("ai");
const create =
  provider === "xai"
    ? (await import("@ai-sdk/xai")).createXai
    : (await import("@ai-sdk/black-forest-labs")).createBlackForestLabs;

// Only the SDK's two waits between tries are cut: fetch's own time-outs use the same timer.
const wait = globalThis.setTimeout;
globalThis.setTimeout = (run, ms, ...rest) => wait(run, ms === 2000 || ms === 4000 ? 0 : ms, ...rest);
globalThis.AI_SDK_LOG_WARNINGS = false;

try {
  const { images } = await generateImage({ model: create({ baseURL, apiKey, pollIntervalMillis: 1 }).image(model), ...call });
  for (const image of images) console.log(image.base64);
} catch (error) {
  console.error(error.message);
  process.exitCode = 4;
}
