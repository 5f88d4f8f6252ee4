// What the replies of one call add up to (TAKE-4 to TAKE-8, KEEP-5, RECORD).
import { sniff } from "../bytes/sniff.js";
import { sha256 } from "../engine/hash.js";
import { canonical } from "../engine/json.js";
import { firstCharacters } from "../engine/redactor.js";
import { clamp } from "./echo.js";
import { USAGE_KEYS } from "./style.js";

const MAX_TEXT = 2000;

export class Harvest {
  batches = [];
  saved = [];
  /** How many images came, bad ones too. */
  count = 0;
  /** The first fault. */
  failure;

  constructor(order) {
    this.order = order;
  }

  async add({ images, failure, ...batch }, gallery) {
    this.batches.push({ texts: [], unsaved: [], ...batch, size: images.length });
    this.failure ??= failure;
    for (const { read, warnings, revisedPrompt } of images) {
      const index = this.count++;
      try {
        const kept = revisedPrompt && firstCharacters(revisedPrompt, MAX_TEXT);
        this.saved.push({
          ...(await gallery.saveImage(index, read(), warnings)),
          revisedPrompt: kept ?? null,
          isClamped: kept !== revisedPrompt,
        });
      } catch (error) {
        this.failure ??= error;
        if (["save_failed", "path_denied"].includes(error.code)) {
          const image = { type: "image", mimeType: sniff(read()).mimeType, data: read().toString("base64") };
          (this.failure.inline ??= []).push(image);
        }
      }
    }
  }

  get images() {
    const { args, request } = this.order;
    return this.saved.map(({ record }) => ({
      ...record,
      provider: request.provider,
      model: request.model,
      metadata: args.metadata,
    }));
  }

  /** The keys that the result and the manifest share. */
  summary(host, dateMs) {
    const { args, request, provider } = this.order;
    const text = this.batches.flatMap((batch) => batch.texts).join("\n");
    const units = this.#sum("cost");
    return {
      provider: request.provider,
      model: request.model,
      mode: args.mode,
      prompt: request.prompt,
      revised_prompt: this.saved.find((image) => image.revisedPrompt)?.revisedPrompt ?? null,
      provider_text: clamp(text, MAX_TEXT) || null,
      endpoint_host: host,
      created_at: new Date(dateMs).toISOString().replace(/\.\d+/, ""),
      usage: Object.fromEntries(USAGE_KEYS.map((key) => [key, this.#sum(key)])),
      cost_usd: units === null ? null : Number(units) / Number(provider.assets.reply.cost.unitsPerUsd),
      ...(units !== null && { cost_basis: "provider_reported" }),
      content_credentials: this.saved.some((image) => image.isSigned) ? "c2pa" : null,
      warnings: [...this.order.warnings, ...this.#warnings(text)],
    };
  }

  manifest(summary, engine) {
    const { args, request, provider } = this.order;
    return {
      manifest_version: 1,
      engine,
      ...summary,
      request,
      input_hash: sha256(canonical(request)),
      images: this.saved.map(({ record, revisedPrompt }) => ({ ...record, revised_prompt: revisedPrompt })),
      watermark_declared: provider.assets.watermark ?? null,
      metadata: args.metadata,
    };
  }

  #sum(name) {
    const counts = this.batches.map((batch) => batch.counts[name]).filter((count) => count !== undefined);
    const sum = counts.reduce((total, count) => total + BigInt(count), 0n);
    return counts.length === 0 ? null : sum > Number.MAX_SAFE_INTEGER ? sum : Number(sum);
  }

  #warnings(text) {
    const { provider, request, wantedFormat } = this.order;
    const extra = provider.assets.reply?.extraImagesWarning;
    const aboutReplies = [
      extra &&
        this.batches.some((batch) => batch.size > 1) &&
        `${extra}: a reply had several images, and all were kept`,
      clamp(text, MAX_TEXT) !== text && "provider_text_clamped: the provider's text was cut",
      this.saved.some((image) => image.isClamped) && "revised_prompt_clamped: a revised prompt was cut",
    ];
    return [
      ...aboutReplies.sort(),
      this.saved.length < request.n && `count_shortfall: ${this.saved.length} of ${request.n} images came`,
      wantedFormat &&
        this.saved.some(({ record }) => record.format !== wantedFormat) &&
        `format_mismatch: an image is not ${wantedFormat}`,
    ].filter(Boolean);
  }
}
