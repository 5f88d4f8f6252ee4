// From the last reply to text or files (RESULT, MIME).
import { MediaError } from "./errors.js";
import { asText } from "./json.js";
import { read } from "./paths.js";

const KINDS = {
  image: { type: "image", mimeType: "image/png" },
  video: { type: "file", mimeType: "video/mp4" },
  audio: { type: "audio", mimeType: "audio/mpeg" },
};

const MIME_TYPES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["webp", "image/webp"],
  ["gif", "image/gif"],
  ["mp4", "video/mp4"],
  ["webm", "video/webm"],
  ["mov", "video/quicktime"],
  ["m4a", "audio/mp4"],
  ["mp3", "audio/mpeg"],
  ["wav", "audio/wav"],
  ["ogg", "audio/ogg"],
  ["flac", "audio/flac"],
]);

function extensionOf(url) {
  return URL.canParse(url) ? /\.([^./]*)$/.exec(new URL(url).pathname)?.[1].toLowerCase() : undefined;
}

/** `{files, text?}`. */
export function readOutput(verb, { kind, resultPath }, reply) {
  const value = read(reply, resultPath);
  if (kind === "text") {
    const text = asText(value);
    if (text !== undefined) return { files: [], text };
  } else {
    const { type, mimeType } = KINDS[kind];
    const urls = [value].flat(Infinity).filter((url) => typeof url === "string" && url !== "");
    const files = urls.map((url) => ({ type, mimeType: MIME_TYPES.get(extensionOf(url)) ?? mimeType, url }));
    if (files.length > 0) return { files };
  }
  throw new MediaError("no_result", `${verb}: no result at ${resultPath}`);
}
