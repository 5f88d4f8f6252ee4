// The names under which tools are offered to a model (ALIAS-1 to ALIAS-3).
import { MediaError } from "../engine/errors.js";

const MAX_LENGTH = 64;

/** The tools, in order, by their offered names. */
export function byAlias(tools) {
  const taken = new Set();
  for (const { name } of tools) {
    if (!name) throw new MediaError("invalid_argument", "run: a tool has an empty name");
    if (taken.has(name)) throw new MediaError("invalid_argument", `run: two tools are named "${name}"`);
    taken.add(name);
  }
  function aliasOf(name) {
    const plain = name.replace(/[^\w-]/gu, "_").slice(0, MAX_LENGTH);
    if (plain === name) return name;
    let alias = plain;
    for (let number = 2; taken.has(alias); number++)
      alias = `${plain.slice(0, MAX_LENGTH - `_${number}`.length)}_${number}`;
    taken.add(alias);
    return alias;
  }
  return new Map(tools.map((tool) => [aliasOf(tool.name), tool]));
}
