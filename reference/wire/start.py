"""From a call's arguments to its start request: the variant, and the value of each slot. Nothing here does I/O."""

from collections.abc import Mapping
from typing import Any

from ..core import values
from ..core.http import Request
from ..core.style import Api
from ..core.values import JsonObject
from ..safety.arguments import argument_error
from ..safety.options import check_option_values
from .entry import WireEntry
from .selectors import Reading
from .steps import Step, request_of
from .templates import Files, Scope, slots


class StartPlan:
    """A start that lacks only its input files."""

    def __init__(
        self, entry: WireEntry, args: JsonObject, provider_options: JsonObject, variant: str | None
    ) -> None:
        self.step = _chosen_step(entry, args, variant)
        self._verb = entry.verb
        self._given = list(args)
        self._provider_options = provider_options
        check_option_values(entry.verb, provider_options, entry.option_values)
        for name, parameter in entry.params.items():
            if parameter.required and args.get(name, parameter.default) is None:
                raise argument_error(entry.verb, name, "is required")
        self._named = {name: _value_of(entry, name, args) for name in sorted(self.step.slot_names)}

    def request(self, api: Api, files: Mapping[str, Files]) -> Request:
        scope = Scope(self._verb, {**self._named, **files}, given=self._given)
        request = request_of(self.step, scope, api, self._provider_options)
        scope.filled.update(slot["name"] for slot in slots(list(self.step.set)))
        for name in self._given:
            if name not in scope.filled and self._named.get(name, "") is not None:  # a map may give null
                raise scope.fault(name, "cannot be used with the others that were given")
        return request


def _chosen_step(entry: WireEntry, args: JsonObject, wanted: str | None) -> Step:
    for variant in entry.variants:
        holds = not variant.only_if or Reading(args).first_that_holds(variant.only_if)
        if variant.name == wanted or (not wanted and variant.when in args and holds):
            return variant.start
    return entry.start


def _value_of(entry: WireEntry, name: str, args: JsonObject) -> Any:
    parameter = entry.params[name]
    if parameter.file:
        return Files()
    value = args.get(name, parameter.default)
    is_default_model = "model" not in args or args["model"] == entry.params["model"].default
    length = len(value.encode("utf-16-le", "surrogatepass")) / 2 if isinstance(value, str) else 0
    if is_default_model and length > (limit := parameter.max_length):
        raise argument_error(entry.verb, name, f"is over the provider's limit of {limit} characters")
    if value is None or parameter.map is None:
        return value
    key = values.as_text(value)
    if key is None or key not in parameter.map:
        raise argument_error(entry.verb, name, f"must be one of: {', '.join(parameter.map)}")
    return parameter.map[key]
