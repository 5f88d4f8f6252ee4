// One invocation, from its approval to its outcome. It is sent at most once (GATE-2 to GATE-6, REPLAY, OUTCOME-4).
import { EXTENSIONS } from "../bytes/sniff.js";
import { withDeadline } from "../engine/deadline.js";
import { MediaError } from "../engine/errors.js";
import { Exchange } from "./exchange.js";
import { failure, Fault, success } from "./outcomes.js";
import { readReferences } from "./references.js";

const DECISIONS = ["approved", "denied", "expired", "cancelled"];

/** Whether the invocation was waiting for this decision. */
export function decide(store, id, decision) {
  if (!DECISIONS.includes(decision))
    throw new MediaError("invalid_argument", `a decision is one of ${DECISIONS.join(", ")}`);
  return store.readMark(`asked ${id}`) !== undefined && store.mark(`decision ${id}`, decision);
}

export class Invocation {
  /** `runEndMs` is the run's own deadline, on the clock of `options`. */
  constructor({ id, offer, args, store, options, runEndMs }) {
    Object.assign(this, { id, offer, args, store, options, runEndMs });
  }

  async dispatch() {
    const { id, offer, store } = this;
    const decision = store.readMark(`decision ${id}`) ?? (await this.#askForApproval());
    if (!decision) return { status: "waiting_for_approval", action: offer.name, invocation_id: id };
    if (decision !== "approved") return this.#recordFailure(`approval.${decision}`);
    const endTurn = await store.takeTurn(this.options.signal);
    try {
      return store.record(id).outcome ?? (await this.#conclude());
    } finally {
      endTurn();
    }
  }

  async #askForApproval() {
    const { id, offer, args, store, options } = this;
    store.mark(`asked ${id}`);
    this.#emit("approval.requested", { arguments: args });
    const answer = await options.approver?.({ tool: offer.name, invocation_id: id, arguments: args });
    if (answer != null) decide(store, id, answer);
    return store.readMark(`decision ${id}`);
  }

  async #conclude() {
    // A sender keeps its turn until it has an outcome, so whoever made this mark is gone.
    const wasSent = this.#isSent();
    const outcome = await (wasSent ? this.#recordFailure("tool.outcome_unknown") : this.#attempt());
    this.#emit(wasSent ? "tool.call.uncertain" : "tool.call.finished", { status: outcome.status });
    return outcome;
  }

  async #attempt() {
    const { clock, signal: callerSignal } = this.options;
    this.#emit("tool.call.authorized");
    const ms = Math.min(this.offer.limits.timeoutMs, this.runEndMs - clock.now());
    const timeoutError = () => new Fault("tool.media.timeout");
    try {
      if (ms <= 0) throw timeoutError();
      return await withDeadline({ clock, ms, callerSignal, timeoutError }, (deadline) => this.#send(deadline));
    } catch (error) {
      callerSignal?.throwIfAborted();
      if (!this.#isSent()) {
        if (error instanceof Fault) return this.#recordFailure(error.reason);
        throw error;
      }
      // Money may be spent, so the caller gets an outcome even from a store that cannot record one.
      const reason = error instanceof Fault ? error.reason : "tool.media.not_stored";
      return this.#recordFailure(reason).catch(() => failure(this.offer.name, this.id, "tool.media.not_stored"));
    }
  }

  async #send(deadline) {
    const { id, offer, args, store, options } = this;
    const ids = args.reference_image_ids ?? [];
    if (ids.length > 0 && !options.caller.scopes.includes("artifact.read")) throw new Fault("policy.scope.missing");
    const exchange = new Exchange(offer, options);
    const onRead = (artifact_id) => this.#emit("artifact.read", { artifact_id });
    const request = exchange.request(
      args,
      await readReferences(store, ids, offer.limits.references, options.clock.date(), onRead),
    );
    deadline.signal.throwIfAborted();
    store.mark(`sent ${id}`);
    this.#emit("tool.call.started");
    const { outcome } = await store.add(id, async (path) => {
      const file = await exchange.send(request, deadline, path);
      const name = `generated-${id}.${EXTENSIONS.get(file.mediaType)}`;
      const artifact = {
        id,
        name,
        ...file,
        origin: "model_output",
        trust: "EXTERNAL_UNTRUSTED",
        run: options.caller.run,
        attached: true,
      };
      return { artifact, outcome: success(offer.name, id, artifact) };
    });
    return outcome;
  }

  #isSent() {
    return this.store.readMark(`sent ${this.id}`) !== undefined;
  }

  async #recordFailure(reason) {
    return (await this.store.add(this.id, () => ({ outcome: failure(this.offer.name, this.id, reason) }))).outcome;
  }

  /** The host may cancel in its callback. */
  #emit(name, fields) {
    this.options.onEvent?.({ name, tool: this.offer.name, invocation_id: this.id, ...fields });
    this.options.signal?.throwIfAborted();
  }
}
