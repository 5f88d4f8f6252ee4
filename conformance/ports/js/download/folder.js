// Puts files in the output folder, whole and without overwriting (SAVE-2 to SAVE-6).
import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { link, lstat, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HEAD_BYTES } from "../bytes/sniff.js";
import { MediaError } from "../engine/errors.js";
import { identify } from "./label.js";

const MAX_SUFFIX = 99;

async function withTemporaryFile(verb, folder, work) {
  const path = join(folder, `.${randomUUID()}.part`);
  try {
    return await work(path);
  } catch (error) {
    if (error instanceof MediaError) throw error;
    throw new MediaError("save_failed", `${verb}: cannot save in ${folder}: ${error.message}`);
  } finally {
    await rm(path).catch(() => {}); // It may never have been made.
  }
}

export function prepareFolder(verb, folder) {
  return withTemporaryFile(verb, folder, async (path) => {
    await mkdir(folder, { recursive: true });
    await writeFile(path, "", { flag: "wx" });
  });
}

export function replaceFile(verb, folder, name, content) {
  return withTemporaryFile(verb, folder, async (temporary) => {
    await writeFile(temporary, content, { flag: "wx" });
    await rename(temporary, join(folder, name));
  });
}

/** Saves a file under its hash. Gives `{mimeType, path, sizeBytes, sha256}`. */
export function save(call, chunks, label, openEnded) {
  return saveAs(call.verb, call.options.outputDir, chunks, (head, sha256, path) => ({
    stem: `${call.verb}-${sha256.slice(0, 16)}`,
    ...identify(call, head, label, path, openEnded),
  }));
}

/** `describe(head, sha256, path)` gives the `stem` and `extension` of the name, and perhaps a `mimeType`. */
export function saveAs(verb, folder, chunks, describe) {
  return withTemporaryFile(verb, folder, async (temporary) => {
    const { head, ...content } = await spool(temporary, chunks);
    const { stem, extension, mimeType } = describe(head, content.sha256, temporary);
    for (let number = 1; number <= MAX_SUFFIX; number++) {
      const path = join(folder, `${stem}${number > 1 ? `-${number}` : ""}.${extension}`);
      if ((await claim(temporary, path)) || (await holds(path, content))) return { mimeType, path, ...content };
    }
    throw new Error(`every name for ${stem}.${extension} is taken`);
  });
}

/** Writes a new file. Gives `{head, sizeBytes, sha256}`. */
export async function spool(path, chunks) {
  const hash = createHash("sha256");
  let head = Buffer.alloc(0);
  let sizeBytes = 0;
  async function* measured() {
    for await (const chunk of chunks) {
      if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk.subarray(0, HEAD_BYTES - head.length)]);
      sizeBytes += chunk.length;
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFile(path, measured(), { flag: "wx" });
  return { head, sizeBytes, sha256: hash.digest("hex") };
}

// A link, unlike a rename, fails if the name is taken.
async function claim(temporary, path) {
  try {
    await link(temporary, path);
    return true;
  } catch (error) {
    if (error.code === "EEXIST") return false;
    throw error;
  }
}

async function holds(path, { sizeBytes, sha256 }) {
  const found = await lstat(path);
  if (!found.isFile() || found.size !== sizeBytes) return false;
  return (await hashFile(path)) === sha256;
}

export async function hashFile(path) {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}
