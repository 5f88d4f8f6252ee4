// Says in a PNG where it came from, unless that would break its signature (MARK).
import { jpegSegments } from "../bytes/dimensions.js";
import { has } from "../bytes/match.js";
import { insertText } from "../bytes/png.js";
import { canonical } from "../engine/json.js";
import { firstCharacters } from "../engine/redactor.js";
import { TOOL } from "./arguments.js";

function inPng(data) {
  for (let at = 8; at + 8 <= data.length && !has(data, at + 4, "IEND"); at += 12 + data.readUInt32BE(at)) {
    if (has(data, at + 4, "caBX")) return true;
  }
  return false;
}

function inWebp(data) {
  for (let at = 12; at + 8 <= data.length; at += 8 + 2 * Math.ceil(data.readUInt32LE(at + 4) / 2)) {
    if (has(data, at, "C2PA")) return true;
  }
  return false;
}

function inJpeg(data) {
  for (const { marker, body } of jpegSegments(data)) {
    if (marker === 0xeb && has(body, 0, "JP") && body.includes("jumb") && body.includes("c2pa")) return true;
  }
  return false;
}

const FINDERS = { "image/png": inPng, "image/webp": inWebp, "image/jpeg": inJpeg };

export const hasCredentials = (mimeType, data) => FINDERS[mimeType](data);

/** What is no sound PNG comes back unchanged. */
export function stamp(data, { provider, model, prompt, seed }, { textKeyword, engineLabel, embedPrompt = true }) {
  const facts = canonical({
    engine: engineLabel,
    model,
    prompt: embedPrompt ? firstCharacters(prompt, 500) : null,
    provider,
    seed,
    tool: TOOL,
  });
  const ascii = facts.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  try {
    return insertText(data, textKeyword, ascii);
  } catch (error) {
    if (error.code === "invalid_media") return data;
    throw error;
  }
}
