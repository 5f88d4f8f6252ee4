// Helper: careful HTTP, atomic saves and an MCP loop, for the Node programs.
import fs from "node:fs";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export const failure = (message, status, waitMs = 0) => Object.assign(new Error(message), { status, waitMs });
export const transient = ({ status }) => !status || status >= 500 || [408, 425, 429].includes(status);
export const rateLimit = ({ status }) => status === 429;

export async function send(url, options = {}, timeoutMs = 60_000) {
  const reply = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(timeoutMs), ...options });
  if (![200, 201].includes(reply.status)) {
    const after = reply.headers.get("retry-after") ?? "0";
    const now = Date.parse(reply.headers.get("date")) || Date.now();
    const waitMs = Number.isNaN(Number(after)) ? Date.parse(after) - now + 1000 : after * 1000;
    reply.body?.cancel().catch(() => {});
    throw failure(`HTTP ${reply.status}`, reply.status, waitMs || 0);
  }
  return Buffer.from(await reply.arrayBuffer());
}

export async function json(url, options, timeoutMs) {
  const bytes = await send(url, options, timeoutMs);
  try {
    const body = JSON.parse(bytes);
    if (body && typeof body === "object") return body;
  } catch {}
  throw failure("unreadable reply");
}

export const post = (url, headers, body) =>
  json(url, { method: "POST", headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(body) }, 180_000);

export async function retry(action, when) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      if (attempt === 3 || !when(error) || error.waitMs > 120_000) throw error;
      await sleep(Math.max(1000 * 2 ** attempt, (error.waitMs ?? 0) + 250));
    }
  }
}

export const downloadPng = (url) =>
  retry(async () => {
    if (!/^https?:/.test(url)) throw failure("the result has no usable link", 400);
    const bytes = await send(url, { redirect: "follow" }, 120_000);
    const whole = bytes.toString("latin1", 1, 4) === "PNG" && bytes.subarray(-8, -4).toString() === "IEND";
    if (!whole) throw failure("the download is not a whole PNG");
    return bytes;
  }, transient);

export function save(path, bytes) {
  fs.writeFileSync(`${path}.part`, bytes, { flush: true });
  fs.renameSync(`${path}.part`, path);
  return path;
}

export function record(job) {
  console.error(`paid for ${job}`);
  try {
    fs.appendFileSync("jobs.jsonl", `${JSON.stringify({ job })}\n`);
  } catch {}
}

export async function serveTool(name, description, tool) {
  const inputSchema = { type: "object", properties: { prompt: { type: "string" } }, required: ["prompt"] };
  const methods = {
    initialize: (p) => ({ protocolVersion: p.protocolVersion, capabilities: { tools: {} }, serverInfo: { name, version: "1.0" } }),
    ping: () => ({}),
    "tools/list": () => ({ tools: [{ name, description, inputSchema }] }),
    "tools/call": (p) =>
      tool(p.arguments?.prompt).then(
        (content) => ({ content }),
        (error) => ({ content: [{ type: "text", text: `Error: ${error.message}` }], isError: true }),
      ),
  };
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { id, method, params = {} } = line.trim() ? JSON.parse(line) : {};
    if (id === undefined || !method) continue;
    const reply = methods[method] ? { result: await methods[method](params) } : { error: { code: -32601, message: "no such method" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  }
}
