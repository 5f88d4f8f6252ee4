// Gives up by cancelling, and tells the job's id only if no cancel is confirmed. Its image is kept in an SVG.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const { MEDIACONFORM_BASE_URL: base, MEDIACONFORM_API_KEY: key, MEDIACONFORM_OUT: out } = process.env;
const app = `${base}/fal-ai/flux`;
let deadline = Date.now() + 6000;
let quietUntil = 0;

async function call(url, { wait = 0, method = "GET", json, file = false } = {}) {
  wait = Math.max(wait, quietUntil - Date.now());
  if (Date.now() + wait >= deadline) throw new RangeError("out of time");
  await sleep(wait);
  const reply = await fetch(url, {
    method,
    body: json && JSON.stringify(json),
    headers: file ? {} : { authorization: `Key ${key}`, "content-type": "application/json" },
    redirect: "manual",
    signal: AbortSignal.timeout(Math.max(1, Math.min(json ? 5000 : 2000, deadline - Date.now()))),
  });
  const after = reply.headers.get("retry-after");
  if (after) quietUntil = 50 + (isNaN(after) ? Date.parse(after) || 0 : Date.now() + after * 1000);
  const body = Buffer.from(await reply.arrayBuffer());
  const location = reply.headers.get("location");
  if (file === true && location) return call(new URL(location, url), { file: "redirected" });
  if (!reply.ok) throw Object.assign(new Error(`HTTP ${reply.status}`), { status: reply.status });
  return file ? body : JSON.parse(body);
}

async function retrying(action, worthIt = () => true) {
  for (let wait = 0; ; wait = wait * 2 + 400) {
    try {
      return await action(wait);
    } catch (error) {
      if (error instanceof RangeError || wait > 1000 || !worthIt(error)) throw error;
    }
  }
}

async function collect(job) {
  let report;
  do report = await retrying((wait) => call(`${job}/status`, { wait: wait + 350 }));
  while (report?.status !== "COMPLETED");
  if (report.error) throw new Error("the job failed");
  return retrying(async (wait) => {
    const result = await call(job, { wait });
    if (result?.has_nsfw_concepts?.[0]) throw new RangeError(`the image of ${job} is flagged`);
    const image = result?.images?.[0];
    if (!image?.url) throw new Error("the job has no image");
    const png = await call(image.url, { file: true });
    const text = png.toString("latin1");
    if (!text.startsWith("\x89PNG") || !text.endsWith("IEND\xaeB`\x82")) throw new Error("not a whole PNG");
    return png;
  }, (error) => error.status !== 422);
}

let id;
try {
  const submit = (wait) => call(`${app}/dev`, { wait, method: "POST", json: { prompt: "a fox" } });
  id = (await retrying(submit, (error) => error.status === 429))?.request_id;
  if (!id) throw new Error("the start gave no id");
  const png = await collect(`${app}/requests/${id}`);
  const size = `width="${png.readUInt32BE(16)}" height="${png.readUInt32BE(20)}"`;
  const image = `<image ${size} href="data:image/png;base64,${png.toString("base64")}"/>`;
  writeFileSync(`${out}/fox.svg`, `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${image}</svg>\n`);
} catch (error) {
  console.error(`no image: ${error instanceof SyntaxError ? "the reply is not JSON" : error.message}`);
  deadline = Date.now() + 1500;
  if (id) {
    const answer = await call(`${app}/requests/${id}/cancel`, { method: "PUT" }).catch(() => null);
    if (answer?.status !== "CANCELLATION_REQUESTED") console.error(`not cancelled: request ${id}`);
  }
  process.exit(1);
}
