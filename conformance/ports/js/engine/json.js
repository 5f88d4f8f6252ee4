// JSON that keeps every digit (JSON-1 to JSON-3). A whole number past 2^53 is a BigInt, and any other a Number,
// so each value has one form. Objects have no prototype, so `__proto__` is an ordinary key.

const SPACE = /[ \t\r\n]*/y;
const QUOTE_OR_ESCAPE = /"|\\./gs;
const SCALAR = /true|false|null|(-?(?:0|[1-9]\d*))(?:\.(\d+))?(?:[eE]([+-]?\d+))?/y;

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const isWhole = (value) => typeof value === "bigint" || Number.isInteger(value);

const escapeControls = (text) =>
  text.replace(/\\.|[\0-\x1f]+/gs, (run) => (run[0] === "\\" ? run : JSON.stringify(run).slice(1, -1)));

/** Throws a SyntaxError for what is not JSON, and a RangeError past `maxDepth` or `maxValues` (CAP-7). */
export function parse(text, maxDepth = Infinity, maxValues = Infinity, isLenient = false) {
  let at = 0;
  let values = 0;

  function match(pattern) {
    pattern.lastIndex = at;
    const found = pattern.exec(text) ?? fail();
    at = pattern.lastIndex;
    return found;
  }

  function fail() {
    throw new SyntaxError(`not JSON at offset ${at}`);
  }

  function take(mark) {
    if (text[at] <= " ") match(SPACE);
    if (text[at] !== mark) return false;
    if ("[{,".includes(mark) && ++values > maxValues) throw new RangeError(`of more than ${maxValues} values`);
    at += 1;
    return true;
  }

  function restOfString() {
    const start = at - 1;
    while (match(QUOTE_OR_ESCAPE)[0] !== '"');
    const spelling = text.slice(start, at);
    return JSON.parse(isLenient && /[\0-\x1f]/.test(spelling) ? escapeControls(spelling) : spelling);
  }

  function members(close, depth, readOne) {
    if (depth >= maxDepth) throw new RangeError(`nested more than ${maxDepth} deep`);
    if (take(close)) return;
    do readOne();
    while (take(","));
    if (!take(close)) fail();
  }

  function value(depth) {
    if (take('"')) return restOfString();
    if (take("[")) {
      const array = [];
      members("]", depth, () => array.push(value(depth + 1)));
      return array;
    }
    if (take("{")) {
      const object = Object.create(null);
      members("}", depth, () => {
        const key = take('"') ? restOfString() : fail();
        object[key] = take(":") ? value(depth + 1) : fail();
      });
      return object;
    }
    const constant = isLenient && ["NaN", "Infinity", "-Infinity"].find((each) => text.startsWith(each, at));
    if (!constant) return scalar(...match(SCALAR));
    at += constant.length;
    return null;
  }

  const result = value(0);
  match(SPACE);
  return at === text.length ? result : fail();
}

/** `undefined` for what is not JSON. */
export function tryParse(text, maxDepth, maxValues) {
  try {
    return parse(text, maxDepth, maxValues);
  } catch {
    return undefined;
  }
}

function scalar(spelling, whole, fraction, exponent) {
  const value = JSON.parse(spelling);
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (!fraction && !exponent) return BigInt(whole);
  if (!Number.isFinite(value)) return value;
  const digits = BigInt(whole + (fraction ?? ""));
  const shift = BigInt(exponent ?? 0) - BigInt(fraction?.length ?? 0);
  return shift < 0 ? digits / 10n ** -shift : digits * 10n ** shift;
}

/** Leaves out keys whose value is `undefined`, as JSON.stringify does. */
export function stringify(value, keysOf = Object.keys) {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => stringify(item, keysOf))}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = keysOf(value).filter((key) => value[key] !== undefined);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${stringify(value[key], keysOf)}`)}}`;
}

/** RFC 8785. */
export const canonical = (value) => stringify(value, (object) => Object.keys(object).sort());
export const equal = (left, right) => canonical(left) === canonical(right);
export const clone = (value) => parse(stringify(value));

// UTF-8 sorts as code points do; JavaScript's own order is that of UTF-16.
const byCodePoint = (left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right));
export const sortedKeys = (object) => Object.keys(object).sort(byCodePoint);

/** A string as it is, a number as text, and `undefined` for anything else. */
export const asText = (value) => (["string", "number", "bigint"].includes(typeof value) ? String(value) : undefined);

/** Objects are merged at any depth. Of any other two values, the one above wins. Neither is changed. */
export function merged(below, above) {
  if (!isObject(below) || !isObject(above)) return above;
  const whole = Object.assign(Object.create(null), below);
  for (const [key, value] of Object.entries(above)) whole[key] = merged(whole[key], value);
  return whole;
}
