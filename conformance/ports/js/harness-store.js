// The ops with which the harness fills the artifact store and looks into it (governed.md, "Adapter ops").
import { stat, writeFile } from "node:fs/promises";
import { hashFile, spool } from "./download/folder.js";
import { realClock } from "./engine/deadline.js";
import { Store } from "./governed/store.js";

export async function seedArtifacts(seeds, { storeDir, caller, clock = realClock }) {
  for (const seed of seeds) {
    const {
      id,
      mediaType,
      origin,
      run,
      data = "",
      padTo = 0,
      unsent,
      expiresInMs,
      damagedData,
    } = { ...caller, ...seed };
    const store = new Store(storeDir, { ...caller, ...seed });
    const given = Buffer.from(data, "base64");
    await store.add(id, async (path) => {
      const { sizeBytes, sha256 } = await spool(path, [Buffer.concat([given], Math.max(given.length, padTo))]);
      const artifact = {
        id,
        name: id,
        mediaType,
        sizeBytes,
        sha256,
        origin,
        trust: "EXTERNAL_UNTRUSTED",
        attached: false,
      };
      if (!unsent) artifact.run = run;
      if (expiresInMs !== undefined) artifact.expiresAtMs = clock.date() + expiresInMs;
      return { artifact };
    });
    if (damagedData !== undefined) await writeFile(store.bytesPath(id), damagedData, "base64");
  }
  return { seeded: seeds.length };
}

export function listArtifacts(store) {
  const describe = async ({ id, name, mediaType, origin, trust, attached, expiresAtMs }) => {
    const measured = { sizeBytes: (await stat(store.bytesPath(id))).size, sha256: await hashFile(store.bytesPath(id)) };
    return { id, name, mediaType, origin, trust, attached, expires: expiresAtMs !== undefined, ...measured };
  };
  return Promise.all(store.artifacts().map(describe));
}
