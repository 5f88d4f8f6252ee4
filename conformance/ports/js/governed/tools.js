// The governed tools, as one caller sees them in one run (OFFER-1, OFFER-3, GATE-1, REPLAY-1, STORE-1).
import { findKey } from "../engine/credentials.js";
import { MediaError } from "../engine/errors.js";
import { sha256 } from "../engine/hash.js";
import { canonical } from "../engine/json.js";
import { readOptions } from "../engine/options.js";
import { decide, Invocation } from "./invocation.js";
import { definitionOf, findOffers, readArguments, SCOPES, VERSIONS } from "./offer.js";
import { failure } from "./outcomes.js";
import { Store } from "./store.js";

/** A version 8 UUID (RFC 9562). Any process gets the same one from the same identity, with no look-up. */
const uuidOf = (identity) =>
  sha256(canonical(identity)).replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");

export class GovernedTools {
  #offers;
  #options;
  #runEndMs;

  /** The options are those of governed.md, with `approver`, a function that gives a decision, in place of `approval`. */
  constructor({ styles }, rawOptions) {
    this.#offers = findOffers(styles);
    this.#options = { toolVersion: VERSIONS.at(-1), ...readOptions("governed", rawOptions) };
    const { storeDir, caller, toolVersion, clock, timeoutMs = Infinity } = this.#options;
    if (!storeDir || !caller)
      throw new MediaError("invalid_argument", "governed: the options storeDir and caller are required");
    if (!VERSIONS.includes(toolVersion))
      throw new MediaError("invalid_argument", `governed: toolVersion must be ${VERSIONS.join(" or ")}`);
    this.#runEndMs = clock.now() + Number(timeoutMs);
  }

  /** Opens the caller's part of the store for `work`. */
  async withStore(work) {
    const { storeDir, caller } = this.#options;
    try {
      return await work(new Store(storeDir, caller));
    } catch (error) {
      if (error instanceof MediaError || error.name === "AbortError") throw error;
      throw new MediaError("save_failed", `governed: cannot use the store in ${storeDir}: ${error.message}`);
    }
  }

  roster() {
    const hasKey = ({ style: { auth } }) => !auth || auth.optional || findKey(auth, this.#options.env);
    return this.withStore((store) => {
      const version = this.#pinVersion(store);
      return this.#offers.filter(hasKey).map((offer) => definitionOf(offer, version));
    });
  }

  async dispatch({ tool, args: given, step, callId }) {
    const offer = this.#offers.find(({ name }) => name === tool);
    if (!offer) throw new MediaError("invalid_argument", `governed: no style serves "${tool}"`);
    const { tenant, principal, session, run, scopes } = this.#options.caller;
    return this.withStore((store) => {
      const version = this.#pinVersion(store);
      if (!SCOPES.every((scope) => scopes.includes(scope))) return failure(tool, undefined, "policy.scope.missing");
      const args = readArguments(offer, version, given);
      if (!args) return failure(tool, undefined, "tool.arguments_invalid");
      const id = uuidOf({ tenant, principal, session, run, step, callId, tool, version, given });
      const invocation = new Invocation({ id, offer, args, store, options: this.#options, runEndMs: this.#runEndMs });
      return store.record(id).outcome ?? invocation.dispatch();
    });
  }

  decide(invocationId, decision) {
    return this.withStore((store) => ({ decided: decide(store, invocationId, decision) }));
  }

  #pinVersion(store) {
    if (!store.readMark("version")) store.mark("version", this.#options.toolVersion);
    return store.readMark("version");
  }
}
