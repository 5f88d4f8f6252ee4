"""The three size rules: from the size or ratio that was asked for to what a provider takes."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from ..core.values import JsonObject
from .arguments import ArgumentError, edges_of


class Sizing(NamedTuple):
    params: JsonObject
    warning: str | None = None


def sizing(rule: JsonObject, size: str | None, ratio: str | None) -> Sizing:
    """At most one of `size` and `ratio` is given."""
    if size is None and ratio is None:
        return Sizing(_pixels(rule["default"]) if "default" in rule else {})
    return _RULES[rule["rule"]](rule, size, ratio or "")


def _exact(rule: JsonObject, size: str | None, ratio: str) -> Sizing:
    if size is None:
        return Sizing(_pixels(rule["ratios"][ratio]))
    short, long = sorted(edges_of(size))
    limits: dict[str, tuple[Callable[[int], bool], str]] = {
        "multipleOf": (lambda step: short % step == long % step == 0, "each edge must be a multiple of {}"),
        "maxEdge": (lambda most: long <= most, "no edge may be over {}"),
        "minArea": (lambda least: short * long >= least, "there must be at least {} pixels"),
        "maxArea": (lambda most: short * long <= most, "there may be at most {} pixels"),
        "maxRatio": (lambda most: long <= short * most, "one edge may be at most {} times the other"),
    }
    for key, (holds, wording) in limits.items():
        if key in rule and not holds(rule[key]):
            raise ArgumentError("size", f"does not suit this model: {wording.format(rule[key])}")
    return Sizing(_pixels(size))


def _orientation(rule: JsonObject, size: str | None, ratio: str) -> Sizing:
    shape = _shape(size or ratio)
    sent = rule["landscape" if shape > 1 else "portrait" if shape < 1 else "square"]
    is_kept = sent == size if size else _shape(sent) == shape
    warning = f"size_remapped: this model has three sizes, so {size or ratio} became {sent}"
    return Sizing(_pixels(sent), None if is_kept else warning)


def _ratio(rule: JsonObject, size: str | None, ratio: str) -> Sizing:
    shape = _shape(size or ratio)
    sent = min(rule["ratios"], key=lambda native: abs(_shape(native) - shape))
    if _shape(sent) != shape and not rule.get("nearest"):
        problem = f"must have one of this provider's shapes: {', '.join(rule['ratios'])}"
        raise ArgumentError("size" if size else "aspect_ratio", problem)
    if size is None:
        warning = f"aspect_remapped: {ratio} became {sent}, the nearest that this provider has"
        return Sizing({"aspectRatio": sent}, None if _shape(sent) == shape else warning)
    classes = rule["classes"]
    fitting = next((each for each in classes if max(edges_of(size)) <= each.get("upTo", 0)), classes[-1])
    warning = (
        f"{rule['warning']}: this provider takes a shape and a size class, not {size}; the shape is {sent}"
    )
    return Sizing({"aspectRatio": sent, rule["classParam"]: fitting["name"]}, warning)


def _shape(size_or_ratio: str) -> Fraction:
    width, height = size_or_ratio.replace("x", ":").split(":")
    return Fraction(width) / Fraction(height)


def _pixels(size: str) -> JsonObject:
    return dict(zip(("width", "height"), edges_of(size), strict=True))


_RULES: dict[str, Callable[[JsonObject, str | None, str], Sizing]] = {
    "exact": _exact,
    "orientation": _orientation,
    "ratio": _ratio,
}
