// The tool image_generate: the order of a call, its events, and what can be told without running
// (PERMIT-1, KEEP-6, TELL, STATIC).
import { describeError, MediaError, namingSaved } from "../engine/errors.js";
import { readOptions } from "../engine/options.js";
import { findFaults, inputSchema, TOOL, trim } from "./arguments.js";
import { Gallery } from "./gallery.js";
import { Harvest } from "./harvest.js";
import { MOCK, MockArtist } from "./mock.js";
import { makeOrder } from "./order.js";
import { describeProvider } from "./providers.js";
import { RemoteArtist } from "./remote.js";
import { checkAssets } from "./style.js";

const DEFAULTS = { permits: {}, textKeyword: "mediaconform", engineLabel: "mediaconform" };

export class ImageTool {
  #providers;
  #names;

  constructor({ styles }) {
    const withAssets = styles.filter((style) => style.assets);
    withAssets.forEach(checkAssets);
    this.#providers = [MOCK, ...withAssets];
    this.#names = this.#providers.map(({ assets }) => assets.provider);
  }

  definition() {
    const description = "Draw images from a prompt and save them in a folder. It answers with their paths.";
    return { name: TOOL, description, source: "media", inputSchema: inputSchema(this.#names) };
  }

  providers(env = process.env) {
    return this.#providers.map((provider) => describeProvider(provider, env));
  }

  check(args) {
    const faults = findFaults(args, this.#names);
    const hasFolder = !faults.some(({ argument }) => argument === "output_dir");
    const permits = { tools: [TOOL], write: hasFolder ? [`${trim(args.output_dir).replace(/\/+$/, "")}/**`] : [] };
    let warnings = [];
    try {
      if (faults.length === 0) ({ warnings } = makeOrder(this.#providers, args));
    } catch (error) {
      faults.push(error);
    }
    return { findings: faults.map(({ argument, message }) => ({ argument, message })), warnings, permits };
  }

  async generate(args, rawOptions = {}) {
    const tell = (name, fields) => rawOptions.onEvent?.({ name: `image_generation.${name}`, ...fields });
    try {
      const options = { ...DEFAULTS, ...readOptions(TOOL, rawOptions) };
      if (!options.permits.tools?.includes(TOOL))
        throw new MediaError("refused", `${TOOL}: permits.tools does not list this tool`);
      const [fault] = findFaults(args, this.#names);
      if (fault) throw fault;
      return await fulfil(makeOrder(this.#providers, args), options, tell);
    } catch (error) {
      const { code, message } = describeError(error);
      tell("error", { code, message });
      throw error;
    }
  }
}

async function fulfil(order, options, tell) {
  const { args, request } = order;
  const { clock } = options;
  const startMs = clock.now();
  tell("started", { provider: request.provider, model: request.model, mode: args.mode, n: request.n });
  const artist = order.provider === MOCK ? new MockArtist(order) : new RemoteArtist(order, options);
  const gallery = new Gallery(order, options);
  await gallery.prepare();
  const harvest = await draw(artist, gallery, order, clock, tell);
  tellOfImages(harvest.saved, tell);
  options.signal?.throwIfAborted();

  const { images, batches } = harvest;
  const summary = harvest.summary(artist.host, clock.date());
  let manifest_path = null;
  try {
    if (args.manifest && images.length > 0)
      manifest_path = await gallery.saveManifest(harvest.manifest(summary, options.engineLabel));
  } catch (error) {
    harvest.failure ??= error;
  }
  if (manifest_path) tell("manifest_written", { path: manifest_path });

  const { usage, cost_usd, warnings } = summary;
  if (harvest.failure) {
    const kept = batches.length > 0 && {
      images,
      usage,
      cost_usd,
      manifest_path,
      unsaved: batches.flatMap((batch) => batch.unsaved),
    };
    if (!harvest.failure.inline) Object.assign(harvest.failure, artist.replies);
    throw Object.assign(namingSaved(harvest.failure, images), { mayBeCharged: artist.mayBeCharged }, kept);
  }
  for (const message of warnings) tell("warning", { message });
  const total_bytes = images.reduce((sum, image) => sum + image.size_bytes, 0);
  tell("completed", { count: images.length, total_bytes, cost_usd, duration_ms: Math.round(clock.now() - startMs) });
  const echoes = batches.map((batch) => batch.echo);
  const debug = args.debug && { raw_provider_response: order.provider.assets.oneImagePerRequest ? echoes : echoes[0] };
  return { ...summary, count: images.length, images, manifest_path, output_dir: args.output_dir, ...debug };
}

/** A fault does not reject: it is kept in the harvest, beside what was saved before it. */
async function draw(artist, gallery, order, clock, tell) {
  const { provider, model, n } = order.request;
  const harvest = new Harvest(order);
  const startMs = clock.now();
  if (artist.host) tell("provider_request", { provider, model, endpoint_host: artist.host, n });
  try {
    for await (const batch of artist.draw()) {
      await harvest.add(batch, gallery);
      if (harvest.failure) break;
    }
  } catch (error) {
    harvest.failure = error;
  }
  if (artist.host && harvest.count > 0) {
    tell("provider_response", { provider, images: harvest.count, duration_ms: Math.round(clock.now() - startMs) });
  }
  return harvest;
}

function tellOfImages(saved, tell) {
  for (const { record, decodedBytes } of saved) {
    const { index, mime_type, width, height } = record;
    tell("decoded", { index, mime_type, width, height, size_bytes: decodedBytes });
  }
  if (saved.some((image) => image.isSigned)) tell("credentials_detected", { standard: "c2pa" });
  for (const { record } of saved)
    tell("saved", { path: record.path, sha256_8: record.sha256.slice(0, 8), size_bytes: record.size_bytes });
}
