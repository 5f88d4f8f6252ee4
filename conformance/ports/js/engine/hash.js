import { createHash } from "node:crypto";

/** In lower-case hex. A string counts as its UTF-8. */
export const sha256 = (data) => createHash("sha256").update(data).digest("hex");
