// Reads the images that a call refers to (REFER-1 to REFER-4).
import { readFile } from "node:fs/promises";
import { typeOf } from "../bytes/sniff.js";
import { sha256 } from "../engine/hash.js";
import { Fault } from "./outcomes.js";

const ORIGINS = ["upload", "model_output", "sandbox_export"];
const TYPES = ["image/png", "image/jpeg", "image/webp"];

/** Gives a `{mediaType, bytes}` for each id. */
export async function readReferences(store, ids, { maxBytes, maxTotalBytes }, nowMs, onRead) {
  let totalBytes = 0;
  const artifacts = ids.map((id) => {
    const { artifact } = store.record(id);
    const hasExpired = artifact?.expiresAtMs <= nowMs;
    if (artifact?.run === undefined || !ORIGINS.includes(artifact.origin) || hasExpired)
      throw new Fault("tool.media.reference_unavailable");
    if (!TYPES.includes(artifact.mediaType) || artifact.sizeBytes === 0)
      throw new Fault("tool.media.reference_invalid");
    totalBytes += artifact.sizeBytes;
    if (artifact.sizeBytes > maxBytes || totalBytes > maxTotalBytes) throw new Fault("tool.media.reference_too_large");
    return artifact;
  });
  const references = [];
  for (const { id, mediaType, sha256: recorded } of artifacts) {
    const bytes = await readFile(store.bytesPath(id)).catch(() => undefined);
    if (!bytes || sha256(bytes) !== recorded) throw new Fault("tool.media.reference_unavailable");
    if (typeOf(bytes) !== mediaType) throw new Fault("tool.media.reference_invalid");
    references.push({ mediaType, bytes });
    onRead(id.toLowerCase());
  }
  return references;
}
