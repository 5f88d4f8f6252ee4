"""A wire entry's JSON, read once into frozen values. The defaults of its keys are here, and nowhere else."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

from ..core.style import Timing, read_timing
from ..core.values import JsonObject
from .selectors import Condition, Selector, read_conditions, read_selector
from .steps import Step, read_step

FAULT = "_fault"  # the capture that keeps the reason of `partlyFailed`, so that a handle has it too


@dataclass(frozen=True)
class Parameter:
    required: bool | None  # None leaves it to the verb
    host_only: bool
    default: Any
    map: JsonObject | None
    file: str | None  # how an input file is sent
    passes_urls: bool
    types: tuple[str, ...]
    max_bytes: float  # this and the next two are the provider's limits
    max_files: float
    max_length: float


@dataclass(frozen=True)
class Variant:
    name: str
    when: str | None
    only_if: tuple[Condition, ...]
    start: Step


@dataclass(frozen=True)
class Output:
    is_body: bool
    text: Selector
    items: Selector
    base64: Selector
    mime_type: Selector
    url: Selector
    link: Step | None
    skip: tuple[Condition, ...]
    draft: tuple[Condition, ...]
    flags: str | None


@dataclass(frozen=True)
class WireEntry:
    verb: str
    kind: str
    is_async: bool
    timing: Timing
    params: Mapping[str, Parameter]
    option_values: Mapping[str, list[Any]]
    upload: tuple[Step, ...]
    start: Step
    variants: tuple[Variant, ...]
    id_path: str
    poll: Step
    status: Selector
    empty_on: tuple[int, ...]
    queue: Step | None
    queued_ids: Selector
    done: tuple[Condition, ...]
    failed: tuple[Condition, ...]
    partly_failed: tuple[Condition, ...]
    refused: tuple[Condition, ...]
    result: Step | None
    output: Output
    cancel: Step | None

    @property
    def accepted(self) -> Collection[str]:
        return self.params.keys()

    @property
    def captured_names(self) -> set[str]:
        starts = [self.start, *(variant.start for variant in self.variants)]
        names = {name for start in starts for name in start.capture}
        return names | {FAULT} if self.partly_failed else names

    @property
    def start_gives_the_file(self) -> bool:
        return self.output.is_body and self.result is None


def is_wire(entry: JsonObject) -> bool:
    return "output" in entry


def read_wire_entry(verb: str, entry: JsonObject) -> WireEntry:
    poll = entry.get("poll", {})
    return WireEntry(
        verb=verb,
        kind=entry["kind"],
        is_async=entry["mode"] == "async",
        timing=read_timing(poll),
        params={name: _read_parameter(rules) for name, rules in sorted(entry["params"].items())},
        option_values=entry.get("optionValues", {}),
        upload=tuple(read_step(step, "POST") for step in entry.get("upload", ())),
        start=read_step(entry["start"], "POST"),
        variants=tuple(map(_read_variant, entry.get("variants", ()))),
        id_path=entry.get("idPath", ""),
        poll=read_step(poll, "GET"),
        status=read_selector(poll.get("statusPath")),
        empty_on=tuple(poll.get("emptyOn", ())),
        queue=read_step(entry["queue"], "GET") if "queue" in entry else None,
        queued_ids=read_selector(entry.get("queue", {}).get("idsPath")),
        done=read_conditions(entry.get("done")),
        failed=read_conditions(entry.get("failed")),
        partly_failed=read_conditions(entry.get("partlyFailed")),
        refused=read_conditions(entry.get("refused")),
        result=read_step(entry["result"], "GET") if "result" in entry else None,
        output=_read_output(entry["output"]),
        cancel=read_step(entry["cancel"], "POST") if "cancel" in entry else None,
    )


def _read_parameter(rules: JsonObject) -> Parameter:
    return Parameter(
        required=rules.get("required"),
        host_only=rules.get("hostOnly", False),
        default=rules.get("default"),
        map=rules.get("map"),
        file=rules.get("file"),
        passes_urls=rules.get("file") == "url" or rules.get("passUrl", False),
        types=tuple(rules.get("types", ())),
        max_bytes=rules.get("maxBytes", inf),
        max_files=rules.get("maxFiles", inf),
        max_length=rules.get("maxLength", inf),
    )


def _read_variant(variant: JsonObject) -> Variant:
    only_if = read_conditions(variant.get("onlyIf"))
    return Variant(variant["name"], variant.get("when"), only_if, read_step(variant["start"], "POST"))


def _read_output(output: JsonObject) -> Output:
    return Output(
        is_body="body" in output,
        text=read_selector(output.get("textPath")),
        items=read_selector(output.get("itemsPath", "")),
        base64=read_selector(output.get("base64Path")),
        mime_type=read_selector(output.get("mimeTypePath")),
        url=read_selector(output.get("urlPath")),
        link=read_step(output["link"], "GET") if "link" in output else None,
        skip=read_conditions(output.get("skip")),
        draft=read_conditions(output.get("draft")),
        flags=output.get("flagsPath"),
    )
