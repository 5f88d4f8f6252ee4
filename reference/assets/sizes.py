"""The three size rules: from the size or ratio that was asked for to what a provider takes."""

from fractions import Fraction
from math import inf

from ..core.values import JsonObject
from .arguments import ArgumentError, edges_of


def size_params(rule: JsonObject, size: str | None, ratio: str | None, warnings: list[str]) -> JsonObject:
    """A size wins over a ratio."""
    asked = size or ratio
    if asked is None:
        return _pixels(rule["default"]) if "default" in rule else {}
    if rule["rule"] == "exact":
        return _pixels(_within_limits(rule, size) if size else rule["ratios"][ratio])
    if rule["rule"] == "orientation":
        return _pixels(_by_orientation(rule, asked, size, warnings))
    return _by_ratio(rule, asked, size, warnings)


def _within_limits(rule: JsonObject, size: str) -> str:
    short, long = sorted(edges_of(size))
    if "multipleOf" in rule and (short % rule["multipleOf"] or long % rule["multipleOf"]):
        problem = f"each edge must be a multiple of {rule['multipleOf']}"
    elif long > rule.get("maxEdge", inf):
        problem = f"no edge may be over {rule['maxEdge']}"
    elif short * long < rule.get("minArea", 0):
        problem = f"there must be at least {rule['minArea']} pixels"
    elif short * long > rule.get("maxArea", inf):
        problem = f"there may be at most {rule['maxArea']} pixels"
    elif long > short * rule.get("maxRatio", inf):
        problem = f"one edge may be at most {rule['maxRatio']} times the other"
    else:
        return size
    raise ArgumentError("size", f"does not suit this model: {problem}")


def _by_orientation(rule: JsonObject, asked: str, size: str | None, warnings: list[str]) -> str:
    shape = _shape(asked)
    sent: str = rule["landscape" if shape > 1 else "portrait" if shape < 1 else "square"]
    is_kept = sent == size if size else _shape(sent) == shape
    if not is_kept:
        warnings.append(f"size_remapped: this model has three sizes, so {asked} became {sent}")
    return sent


def _by_ratio(rule: JsonObject, asked: str, size: str | None, warnings: list[str]) -> JsonObject:
    shape = _shape(asked)
    sent = min(rule["ratios"], key=lambda native: abs(_shape(native) - shape))
    if _shape(sent) != shape and not rule.get("nearest"):
        problem = f"must have one of this provider's shapes: {', '.join(rule['ratios'])}"
        raise ArgumentError("size" if size else "aspect_ratio", problem)
    if size is None:
        if _shape(sent) != shape:
            warnings.append(f"aspect_remapped: {asked} became {sent}, the nearest that this provider has")
        return {"aspectRatio": sent}
    classes = rule["classes"]
    fitting = next((each for each in classes if max(edges_of(size)) <= each.get("upTo", 0)), classes[-1])
    reason = f"this provider takes a shape and a size class, not {size}; the shape is {sent}"
    warnings.append(f"{rule['warning']}: {reason}")
    return {"aspectRatio": sent, rule["classParam"]: fitting["name"]}


def _shape(size_or_ratio: str) -> Fraction:
    width, height = size_or_ratio.replace("x", ":").split(":")
    return Fraction(width) / Fraction(height)


def _pixels(size: str) -> JsonObject:
    return dict(zip(("width", "height"), edges_of(size), strict=True))
