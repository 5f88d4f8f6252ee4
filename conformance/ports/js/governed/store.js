// One conversation's part of the store (STORE, REPLAY-3). Nothing in it is ever changed, so no reader needs a lock.
//
//   <conversation>/marks/<hash>                   a fact, such as a decision: the first to write it wins
//   <conversation>/entries/<hash>/record.json     `{outcome?, artifact?}`, and beside it the artifact's `bytes`
//   scratch/                                      where both are made, so that each appears whole
import {
  closeSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { sha256 } from "../engine/hash.js";
import { canonical } from "../engine/json.js";
import { remove, Scratch } from "./scratch.js";

function flush(path) {
  const descriptor = openSync(path);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** `undefined` if `work` fails with one of `codes`. */
function unless(codes, work) {
  try {
    return work();
  } catch (error) {
    if (codes.includes(error.code)) return undefined;
    throw error;
  }
}

const readText = (path) => unless(["ENOENT"], () => readFileSync(path, "utf8"));
const readRecord = (folder) => JSON.parse(readText(join(folder, "record.json")) ?? "{}");

export class Store {
  #conversation;
  #scratch;
  #marks;
  #entries;

  constructor(folder, { tenant, principal, session }) {
    this.#conversation = sha256(canonical([tenant, principal, session]));
    this.#scratch = new Scratch(join(folder, "scratch"));
    this.#marks = join(folder, this.#conversation, "marks");
    this.#entries = join(folder, this.#conversation, "entries");
    for (const path of [this.#marks, this.#entries]) mkdirSync(path, { recursive: true });
  }

  takeTurn(signal) {
    return this.#scratch.lock(this.#conversation, signal);
  }

  readMark(name) {
    return readText(join(this.#marks, sha256(name)));
  }

  /** Whether this was the first mark of that name. */
  mark(name, value = "yes") {
    const draft = this.#scratch.newPath();
    try {
      writeFileSync(draft, value);
      flush(draft);
      linkSync(draft, join(this.#marks, sha256(name))); // A link, unlike a rename, fails if the name is taken.
      flush(this.#marks);
      return true;
    } catch (error) {
      if (error.code === "EEXIST") return false;
      throw error;
    } finally {
      remove(draft);
    }
  }

  record(id) {
    return readRecord(this.#entry(id));
  }

  bytesPath(id) {
    return join(this.#entry(id), "bytes");
  }

  /** Oldest first. */
  artifacts() {
    const records = readdirSync(this.#entries).map((name) => readRecord(join(this.#entries, name)));
    return records.sort((left, right) => left.order - right.order).flatMap((record) => record.artifact ?? []);
  }

  /** Adds the record that `make(bytesPath)` gives and any bytes that it wrote: both or neither. The first wins. */
  async add(id, make) {
    const draft = this.#scratch.newPath();
    try {
      mkdirSync(draft);
      const record = { ...(await make(join(draft, "bytes"))), order: readdirSync(this.#entries).length };
      writeFileSync(join(draft, "record.json"), JSON.stringify(record));
      for (const name of [...readdirSync(draft), "."]) flush(join(draft, name));
      unless(["ENOTEMPTY", "EEXIST"], () => renameSync(draft, this.#entry(id)));
      flush(this.#entries);
      return this.record(id);
    } finally {
      remove(draft);
    }
  }

  #entry(id) {
    return join(this.#entries, sha256(id.toLowerCase()));
  }
}
