// Whether a path stays inside some folders, whatever its links (INPUT-2, PERMIT-2).
import { readlinkSync } from "node:fs";
import { isAbsolute, join, sep } from "node:path";

const MAX_LINKS = 40;

function linkTarget(path) {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Resolves links and `..` as far as the path exists, which fs.realpath does not. `undefined` for a loop of links. */
function resolveLinks(path) {
  let resolved = isAbsolute(path) ? sep : process.cwd();
  const pending = path.split(sep);
  for (let links = 0; pending.length > 0; ) {
    const next = join(resolved, pending.shift());
    const target = linkTarget(next);
    if (target === undefined) resolved = next;
    else if (++links > MAX_LINKS) return undefined;
    else {
      if (isAbsolute(target)) resolved = sep;
      pending.unshift(...target.split(sep));
    }
  }
  return resolved;
}

/** The resolved path, or `undefined` unless it is one of `folders` or is below one. */
export function confine(path, folders) {
  const resolved = resolveLinks(path);
  const holds = (folder) => folder && join(resolved, sep).startsWith(join(folder, sep));
  return resolved && folders.map(resolveLinks).some(holds) ? resolved : undefined;
}
