// Races a slow download against a second one, and files the video by its hash, behind a link and an empty flag.
import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const { MEDIACONFORM_BASE_URL: base, MEDIACONFORM_API_KEY: key, MEDIACONFORM_OUT: out } = process.env;
const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
const note = (line) => appendFileSync(`${out}/reflog`, `${new Date().toISOString()}\t${line}\n`);
let quietUntil = 0;

function quit(reason) {
  note(`gave up\t${reason}`);
  process.exit(1);
}

async function request(url, options, timeout = 3000) {
  while (Date.now() < quietUntil) await sleep(Math.min(quietUntil - Date.now(), 1000));
  const reply = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(timeout), ...options });
  const after = reply.headers.get("retry-after");
  if (after) quietUntil = 50 + (isNaN(after) ? Date.parse(after) || 0 : Date.now() + after * 1000);
  return reply;
}

function isMp4(data) {
  const boxes = new Set();
  let at = 0;
  for (; at + 8 <= data.length && data.readUInt32BE(at) >= 8; at += data.readUInt32BE(at)) {
    boxes.add(data.toString("latin1", at + 4, at + 8));
  }
  return at === data.length && ["ftyp", "moov", "mdat"].every((box) => boxes.has(box));
}

async function download(url) {
  let reply = await request(url);
  if (reply.headers.has("location")) reply = await request(new URL(reply.headers.get("location"), url));
  const data = Buffer.from(await reply.arrayBuffer());
  if (reply.status !== 200 || !isMp4(data)) throw new Error("not the whole video");
  return data;
}

async function hedged(url) {
  const first = download(url);
  return (await Promise.race([first, sleep(600)])) ?? Promise.any([first, download(url)]);
}

async function submit() {
  const body = JSON.stringify({ model: "ray-3.2", type: "video", prompt: "a fox runs" });
  for (const wait of [0, 500, 1500]) {
    await sleep(wait);
    const reply = await request(`${base}/v1/generations`, { method: "POST", headers, body }, 6000);
    if (reply.status !== 429) return reply.ok ? (await reply.json()).id : null;
  }
}

setTimeout(quit, 7500, "out of time");
const id = (await submit().catch(() => null)) ?? quit("the start gave no id");
note(`generation\t${id}`);

let video;
for (let errors = 0; !video; ) {
  await sleep(450 * 2 ** errors);
  try {
    const reply = await request(`${base}/v1/generations/${id}`, { headers });
    if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
    const { state, output } = await reply.json();
    if (state === "failed") quit("the generation failed");
    if (state === "completed") video = await hedged(output?.[0]?.url ?? quit("it has no output"));
    errors = 0;
  } catch (error) {
    note(`retry ${++errors}\t${error.name}`);
  }
}
const hash = createHash("sha256").update(video).digest("hex");
const folder = `objects/${hash.slice(0, 2)}`;
mkdirSync(`${out}/${folder}`, { recursive: true });
writeFileSync(`${out}/${folder}/${hash.slice(2)}`, video);
symlinkSync(`${folder}/${hash.slice(2)}`, `${out}/latest.mp4`);
writeFileSync(`${out}/_SUCCESS`, "");
process.exit(0);
