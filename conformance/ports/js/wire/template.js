// Fills templates (SLOT-1 to SLOT-6). What vanishes is `undefined`.
import { MediaError } from "../engine/errors.js";
import { isObject } from "../engine/json.js";
import { child } from "../engine/paths.js";
import { encodeSegment } from "../engine/url.js";
import { replaceSlots, slotsIn, wholeSlot } from "./slots.js";

/** The value of a file parameter: a list, perhaps empty, of `{value, name, mimeType}`. */
export class Files {
  constructor(list) {
    this.list = list;
  }
}

export class Scope {
  /** `code` says whose fault a bad value is: the caller's or the provider's. */
  constructor(verb, values, code, filled = new Set()) {
    Object.assign(this, { verb, code, filled, values: Object.assign(Object.create(null), values) });
  }

  refuse(why) {
    throw new MediaError(this.code, `${this.verb}: ${why}`);
  }

  with(values) {
    return new Scope(this.verb, { ...this.values, ...values }, this.code, this.filled);
  }

  json(template) {
    if (Array.isArray(template)) {
      const items = template.flatMap((item) => this.repeated(item));
      return items.length > 0 || template.length === 0 ? items : undefined;
    }
    if (isObject(template)) return this.#vanishes(template) ? undefined : this.object(template);
    if (typeof template !== "string") return template;
    const slot = wholeSlot(template);
    return slot ? this.#value(slot) : this.text(template);
  }

  /** An object that does not vanish, though its members may. */
  object(template, fill = (member) => this.json(member)) {
    const members = Object.entries(template).map(([key, member]) => [key, fill(member)]);
    return Object.setPrototypeOf(Object.fromEntries(members.filter(([, value]) => value !== undefined)), null);
  }

  /** What an array's element or a form part becomes: one value, none, or one for each file. */
  repeated(template) {
    const { name } =
      slotsIn(template, { insideArrays: false }).find((slot) => this.values[slot.name] instanceof Files) ?? {};
    const scopes = name ? this.values[name].list.map((file) => this.with({ [name]: new Files([file]) })) : [this];
    return scopes.map((scope) => scope.json(template)).filter((value) => value !== undefined);
  }

  text(template) {
    return this.#vanishes(template) ? undefined : replaceSlots(template, (slot) => this.textOf(slot));
  }

  texts(template = {}) {
    return this.object(template, (member) => this.text(member));
  }

  path(template) {
    return replaceSlots(template, (slot) => {
      const text = this.textOf(slot);
      const segments = slot.keepsSlashes ? text.split("/") : [text];
      if (segments.some((segment) => /^\.{0,2}$/.test(segment)))
        this.refuse(`${slot.text} gives a segment that is empty, . or ..`);
      return segments.map(encodeSegment).join("/");
    });
  }

  textOf(slot) {
    const value = this.#value(slot) ?? this.refuse(`${slot.text} has no value`);
    return typeof value === "object" ? this.refuse(`${slot.text} must be text, a number or a boolean`) : String(value);
  }

  #vanishes(template) {
    const slots = slotsIn(template);
    return slots.length > 0 && slots.every((slot) => this.#values(slot).length === 0);
  }

  #value(slot) {
    this.filled.add(slot.name);
    const values = this.#values(slot);
    return values.length > 1 ? this.refuse(`${slot.text} takes one file, not several`) : values[0];
  }

  #values({ name, key }) {
    const value = this.values[name];
    const ofFile = (file) => {
      if (["name", "mimeType"].includes(key)) return file[key];
      const isText = typeof file.value === "string";
      return !key || (isText && key === (file.bytes ? "data" : "url")) ? file.value : undefined;
    };
    const values = value instanceof Files ? value.list.map(ofFile) : [key ? child(value, key) : value];
    return values.filter((each) => each != null);
  }
}
