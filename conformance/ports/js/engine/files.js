// The type of a file that is known only by its kind and its URL (RESULT-7, MIME).

export const KINDS = {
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

export function linkedFile(kind, url) {
  const { type, mimeType } = KINDS[kind];
  return { type, mimeType: MIME_TYPES.get(extensionOf(url)) ?? mimeType, url };
}
