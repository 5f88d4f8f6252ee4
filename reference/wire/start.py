"""From a call's arguments to its start request: the variant, and the value of each slot. Nothing here does I/O."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ..core import values
from ..core.errors import MediaError
from ..core.http import Request
from ..core.style import Api
from ..core.values import JsonObject
from ..safety.options import check_option_values
from .entry import WireEntry
from .selectors import Reading
from .steps import Step, request_of
from .templates import Files, Scope, slots


@dataclass(frozen=True, repr=False)
class StartPlan:
    """A start that lacks only its input files."""

    verb: str
    step: Step
    named: Mapping[str, Any]
    given: Collection[str]
    provider_options: JsonObject

    def request(self, api: Api, files: Mapping[str, Files]) -> Request:
        scope = Scope(self.verb, {**self.named, **files}, given=self.given)
        request = request_of(self.step, scope, api, self.provider_options)
        scope.filled.update(slot["name"] for slot in slots(list(self.step.set)))
        for name in self.given:
            if name not in scope.filled and self.named.get(name, "") is not None:  # a map may give null
                raise scope.fault(name, "cannot be used with the others that were given")
        return request


def plan_start(
    entry: WireEntry, args: JsonObject, variant: str | None, provider_options: JsonObject
) -> StartPlan:
    step = _chosen_step(entry, args, variant)
    check_option_values(entry.verb, provider_options, entry.option_values)
    for name, parameter in entry.params.items():
        if parameter.required and args.get(name, parameter.default) is None:
            raise _mistake(entry, name, "is required")
    named = {name: _value_of(entry, name, args) for name in sorted(step.slot_names)}
    return StartPlan(entry.verb, step, named, list(args), provider_options)


def no_such_variant(verb: str, variant: str) -> MediaError:
    return MediaError("invalid_argument", f'{verb}: this style has no variant "{variant}"')


def refuse_host_only(entry: WireEntry, args: Mapping[str, Any]) -> None:
    for name, parameter in entry.params.items():
        if parameter.host_only and args.get(name) is not None:
            raise _mistake(entry, name, "is for the host to give")


def _chosen_step(entry: WireEntry, args: JsonObject, wanted: str | None) -> Step:
    for variant in entry.variants:
        fits = variant.when in args and (
            not variant.only_if or Reading(args).first_that_holds(variant.only_if)
        )
        if variant.name == wanted or (fits and not wanted):
            return variant.start
    if not wanted:
        return entry.start
    raise no_such_variant(entry.verb, wanted)


def _value_of(entry: WireEntry, name: str, args: JsonObject) -> Any:
    parameter = entry.params[name]
    if parameter.file:
        return Files()
    value = args.get(name, parameter.default)
    is_default_model = "model" not in args or args["model"] == entry.params["model"].default
    length = len(value.encode("utf-16-le", "surrogatepass")) / 2 if isinstance(value, str) else 0
    if is_default_model and length > parameter.max_length:
        raise _mistake(entry, name, f"is over the provider's limit of {parameter.max_length} characters")
    if value is None or parameter.map is None:
        return value
    key = values.as_text(value)
    if key is None or key not in parameter.map:
        raise _mistake(entry, name, f"must be one of: {', '.join(parameter.map)}")
    return parameter.map[key]


def _mistake(entry: WireEntry, name: str, problem: str) -> MediaError:
    return MediaError("invalid_argument", f'{entry.verb}: argument "{name}" {problem}')
