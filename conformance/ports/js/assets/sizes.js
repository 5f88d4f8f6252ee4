// From a size or a ratio to the provider's parameters (SIZE-2 to SIZE-5).
import { fault } from "./arguments.js";

function pixels(size) {
  const [width, height] = size.split("x").map(Number);
  return { width, height };
}

/** How far one shape's width / height is from another's. Whole thousandths and one division keep a tie a tie. */
function difference(shape, other) {
  const [width, height, otherWidth, otherHeight] = `${shape}:${other}`
    .split(/[x:]/)
    .map((side) => Math.round(side * 1000));
  return (width * otherHeight - otherWidth * height) / (height * otherHeight);
}

function exact(rule, { size, ratio }) {
  if (!size) return pixels(rule.ratios[ratio]);
  const { width, height } = pixels(size);
  const [shorter, longer] = [Math.min(width, height), Math.max(width, height)];
  const { multipleOf = 1, maxEdge = Infinity, maxRatio = Infinity, minArea = 0, maxArea = Infinity } = rule;
  if (width % Number(multipleOf) || height % Number(multipleOf))
    throw fault("size", `must have edges that are multiples of ${multipleOf}`);
  if (longer > maxEdge) throw fault("size", `must have no edge over ${maxEdge}`);
  if (longer > Number(maxRatio) * shorter) throw fault("size", `must have no edge over ${maxRatio} times the other`);
  if (width * height < minArea || width * height > maxArea)
    throw fault("size", `must have from ${minArea} to ${maxArea} pixels`);
  return { width, height };
}

function orientation(rule, { size, ratio }, warn) {
  const lean = difference(size ?? ratio, "1:1");
  const chosen = lean > 0 ? rule.landscape : lean < 0 ? rule.portrait : rule.square;
  if (size ? chosen !== size : difference(chosen, ratio) !== 0)
    warn("size_remapped", `${size ?? ratio} was sent as ${chosen}`);
  return pixels(chosen);
}

function nearestRatio(rule, { size, ratio }, warn) {
  const distance = (offered) => Math.abs(difference(offered, size ?? ratio));
  const aspectRatio = rule.ratios.reduce((best, offered) => (distance(offered) < distance(best) ? offered : best));
  if (distance(aspectRatio) > 0) {
    if (!rule.nearest)
      throw fault(size ? "size" : "aspect_ratio", `must have one of the ratios ${rule.ratios.join(", ")}`);
    if (!size) warn("aspect_remapped", `${ratio} was sent as ${aspectRatio}`);
  }
  if (!size) return { aspectRatio };
  const longer = Math.max(...Object.values(pixels(size)));
  const { name } = rule.classes.find(({ upTo }) => upTo >= longer) ?? rule.classes.at(-1);
  warn(rule.warning, `${size} was sent as ${aspectRatio} in the class ${name}`);
  return { aspectRatio, [rule.classParam]: name };
}

const RULES = { exact, orientation, ratio: nearestRatio };

/** `asked` has a `size`, a `ratio`, or neither. */
export function sizeParams(sizes, model, asked, warn) {
  const rule = sizes.find(({ modelStarts = "" }) => model.startsWith(modelStarts)) ?? sizes.at(-1);
  if (asked.size || asked.ratio) return RULES[rule.rule](rule, asked, warn);
  return rule.default ? pixels(rule.default) : {};
}
