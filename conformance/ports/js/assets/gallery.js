// The folder of one call: its permit, its images and its manifest (PERMIT-2, PERMIT-3, KEEP, TAKE-3).
import { basename } from "node:path";
import { EXTENSIONS, validate } from "../bytes/sniff.js";
import { confine } from "../download/confine.js";
import { isCutShort } from "../download/ending.js";
import { prepareFolder, replaceFile, saveAs } from "../download/folder.js";
import { CutShortError, MediaError } from "../engine/errors.js";
import { sha256 } from "../engine/hash.js";
import { stringify } from "../engine/json.js";
import { TOOL } from "./arguments.js";
import { hasCredentials, stamp } from "./provenance.js";

const BOUNDS = { types: ["image/png", "image/jpeg", "image/webp"], maxBytes: 50 * 2 ** 20, maxEdge: 16_384 };

const slug = (text) =>
  text
    .replace(/[^\w.]+/g, "-")
    .toLowerCase()
    .slice(0, 64)
    .replace(/^[-.]+|[-.]+$/g, "") || "image";

export class Gallery {
  constructor({ args, request }, options) {
    const { page_slug: page } = args.metadata;
    const stem = args.filename_prefix ?? (typeof page === "string" ? page : "image");
    Object.assign(this, { request, options, folder: args.output_dir });
    this.prefix = `${slug(stem)}-${request.provider}-${slug(request.model)}`;
  }

  prepare() {
    return prepareFolder(TOOL, this.#permitted(this.folder));
  }

  /** Gives the `record` that the result and the manifest share, and what the events tell beside it. */
  async saveImage(index, bytes, warnings = []) {
    const { mimeType, width, height } = validate(bytes, BOUNDS);
    if (isCutShort(mimeType, bytes)) throw new CutShortError(TOOL, mimeType);
    const isSigned = hasCredentials(mimeType, bytes);
    const file = isSigned ? bytes : stamp(bytes, this.request, this.options);
    const variant = `${this.prefix}-${index}-${sha256(file).slice(0, 8)}`;
    // A name that is not permitted is a link, which counts as taken.
    const saved = await saveAs(TOOL, this.#permitted(this.folder), [file], () => ({
      stem: variant,
      extension: EXTENSIONS.get(mimeType),
    }));
    const filename = basename(saved.path);
    const record = {
      index,
      path: this.#pathOf(filename),
      filename,
      mime_type: mimeType,
      format: mimeType.split("/")[1],
      width,
      height,
      size_bytes: saved.sizeBytes,
      sha256: saved.sha256,
      variant_id: variant,
      seed: this.request.seed,
      warnings: isSigned
        ? [...warnings, "content_credentials_preserved: the file is signed, so it was saved unchanged"]
        : warnings,
    };
    return { record, isSigned, decodedBytes: bytes.length };
  }

  async saveManifest(manifest) {
    const hash = sha256(manifest.images.map((image) => image.sha256).join(""));
    const name = `${this.prefix}-${hash.slice(0, 8)}.manifest.json`;
    this.#permitted(this.#pathOf(name));
    await replaceFile(TOOL, this.#permitted(this.folder), name, `${stringify(manifest)}\n`);
    return this.#pathOf(name);
  }

  #pathOf(name) {
    return `${this.folder.replace(/\/$/, "")}/${name}`;
  }

  #permitted(path) {
    const resolved = confine(
      path,
      (this.options.permits.write ?? []).map((entry) => entry.slice(0, -"**".length)),
    );
    if (!resolved) throw new MediaError("path_denied", `${TOOL}: permits.write does not cover ${path}`);
    return resolved;
  }
}
