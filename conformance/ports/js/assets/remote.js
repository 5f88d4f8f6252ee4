// Asks a real provider for images, and reads its replies (DRAW, TAKE-1, TAKE-2).
import { decodePayload } from "../download/data-uri.js";
import { Call } from "../engine/call.js";
import { MediaError, ReplyError } from "../engine/errors.js";
import { isHttp } from "../engine/url.js";
import { itemsOf } from "../wire/output.js";
import { WirePlan } from "../wire/plan.js";
import { find, firstHolding, firstString, reasonsIn, texts } from "../wire/select.js";
import { TOOL } from "./arguments.js";
import { echo } from "./echo.js";
import { styleFor } from "./providers.js";

const MAX_IMAGES = 1000;
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;

/** Leaves the conditions until the images are counted, so that what was paid for is kept. */
class ImagePlan extends WirePlan {
  startState() {
    return {};
  }
}

function decode(base64) {
  const bytes = base64 === undefined ? undefined : decodePayload(base64, "image/*"); // TAKE-3 judges the bytes.
  if (bytes) return bytes;
  throw new MediaError("no_result", `${TOOL}: an image did not come as base64`);
}

export class RemoteArtist {
  constructor(order, options) {
    if (options.http === false) throw new MediaError("transport", `${TOOL}: this host has no HTTP client`);
    const style = styleFor(order.provider, options.env);
    this.order = order;
    this.selectors = style.assets.reply ?? {};
    this.host = new URL(style.baseUrl).host;
    this.call = new Call(new ImagePlan("image", style), { ...options, maxQuoted: 300 });
    this.call.timeoutMs = order.request.timeout_ms;
  }

  /** PAID-3. */
  get replies() {
    return this.mayBeCharged && this.call.http.receipts.field(this.call.redactor);
  }

  get mayBeCharged() {
    return this.call.provider.mayBeCharged;
  }

  /** Gives a *batch* for each 2xx JSON reply: `{images, counts, texts, unsaved, echo, failure}`. */
  async *draw() {
    const { call } = this;
    const { oneImagePerRequest, baseUrlEnv } = call.style.assets;
    const { n, format, ...params } = this.order.params;
    const args = { ...params, ...(!oneImagePerRequest && { n }), ...("format" in call.entry.params && { format }) };
    const draft = await call.plan.prepare(args, {});
    try {
      for (let left = oneImagePerRequest ? n : 1; left > 0; left--) yield this.#batch((await call.run(draft)).reply);
    } catch (error) {
      if (error.code === "transport" && baseUrlEnv) error.message += ` (${baseUrlEnv} says where the provider is)`;
      if (!(error instanceof ReplyError)) throw error;
      this.#addDetails(error, error.json);
      if (error.status && !error.mayBeCharged) throw error;
      yield { images: [], counts: this.#counts(error.json), failure: error };
    }
  }

  #batch(reply) {
    const { entry, redactor } = this.call;
    const { base64Path, urlPath, draft } = entry.output;
    const { textPath, revisedPromptPath } = this.selectors;
    const base64Of = (item) => find(item, base64Path).find((value) => typeof value === "string");
    const cleanTexts = (item, selector) => texts(item, selector).map((text) => redactor.clean(text));
    const items = itemsOf(reply, entry.output).filter((item) => !firstHolding(item, draft));
    const drawn = textPath === undefined ? items : items.filter((item) => base64Of(item) !== undefined);
    const said = items.flatMap((item) => cleanTexts(item, textPath));
    const urls = items.filter((item) => !base64Of(item)).map((item) => firstString(item, urlPath));
    const failure = this.#failure(reply, drawn.length, said);
    if (failure) this.#addDetails(failure, reply);
    return {
      images: failure
        ? []
        : drawn.map((item) => ({
            read: () => decode(base64Of(item)),
            revisedPrompt: cleanTexts(item, revisedPromptPath)[0],
          })),
      counts: this.#counts(reply),
      texts: said,
      unsaved: urls.filter(isHttp).map((url) => redactor.hide(url)),
      echo: this.order.args.debug ? echo(reply, this.call, 65_536) : undefined,
      failure,
    };
  }

  #failure(reply, imageCount, said) {
    const { entry, redactor } = this.call;
    if (imageCount > MAX_IMAGES)
      return new MediaError("too_large", `${TOOL}: the reply has more than ${MAX_IMAGES} images`);
    if (imageCount > 0) return undefined;
    const refusal = firstHolding(reply, entry.refused);
    const reasons = refusal
      ? [...texts(reply, refusal.path), ...texts(reply, refusal.reasonPath)]
      : [...texts(reply, firstHolding(reply, entry.failed)?.path), ...said];
    if (reasons.length === 0) reasons.push(...reasonsIn(reply));
    const [code, what] = refusal ? ["refused", "the provider refused"] : ["no_result", "the reply has no image"];
    return new MediaError(
      code,
      `${TOOL}: ${what}${reasons.length > 0 ? `: ${redactor.quote(reasons.join("; "))}` : ""}`,
    );
  }

  #counts(reply) {
    const selectors = Object.entries({ ...this.selectors.usage, cost: this.selectors.cost?.path });
    return Object.fromEntries(selectors.map(([name, selector]) => [name, find(reply, selector).find(isCount)]));
  }

  #addDetails(error, json) {
    const show = (value) =>
      typeof value === "string" ? this.call.redactor.quote(value) : echo(value, this.call, 2000);
    const found = Object.entries(this.selectors.details ?? {}).flatMap(([name, selector]) =>
      find(json, selector)
        .slice(0, 1)
        .map((value) => [name, show(value)]),
    );
    if (error.status) found.push(["status_code", error.status]);
    if (found.length > 0) error.details = Object.fromEntries(found);
  }
}
