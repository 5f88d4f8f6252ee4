// Files that last only as long as the process that made them, and a lock made of such files (STORE-3, GATE-5).
// Node has no file locks. So each name starts with its maker's process id, and what a dead process left is swept away.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

export const remove = (path) => rmSync(path, { recursive: true, force: true });

export class Scratch {
  #folder;

  constructor(folder) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    this.#sweep();
  }

  newPath(suffix = "") {
    return join(this.#folder, `${process.pid}-${randomUUID()}${suffix}`);
  }

  /** Waits until nobody else, in any process, holds `name`. Gives the function that lets go. */
  async lock(name, signal) {
    const ticket = this.newPath(`.${name}`);
    for (;;) {
      // Of two that come at once, at least one sees the other's ticket, and steps back.
      writeFileSync(ticket, "");
      if (this.#sweep().filter((each) => each.endsWith(`.${name}`)).length === 1) return () => remove(ticket);
      remove(ticket);
      await delay(5 + 20 * Math.random(), undefined, { signal });
    }
  }

  /** Gives the names that are left. */
  #sweep() {
    const names = readdirSync(this.#folder);
    const dead = names.filter((name) => !isAlive(parseInt(name)));
    for (const name of dead) remove(join(this.#folder, name));
    return names.filter((name) => !dead.includes(name));
  }
}
