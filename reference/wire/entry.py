"""A wire entry's JSON, read once into frozen values. The defaults of its keys are here, and nowhere else."""

from collections.abc import Collection, Mapping
from math import inf
from typing import Any

from ..core.style import Frozen, read_timing
from ..core.values import JsonObject
from .selectors import read_conditions, read_selector
from .steps import Step

FAULT = "_fault"  # the capture that keeps the reason of `partlyFailed`, so that a handle has it too


class Parameter(Frozen):
    def __init__(self, rules: JsonObject) -> None:
        self.required: bool | None = rules.get("required")  # None leaves it to the verb
        self.host_only: bool = rules.get("hostOnly", False)
        self.default: Any = rules.get("default")
        self.map: JsonObject | None = rules.get("map")
        self.file: str | None = rules.get("file")  # how an input file is sent
        self.passes_urls: bool = self.file == "url" or rules.get("passUrl", False)
        self.types: tuple[str, ...] = tuple(rules.get("types", ()))
        self.max_bytes: float = rules.get("maxBytes", inf)  # this and the next two are the provider's limits
        self.max_files: float = rules.get("maxFiles", inf)
        self.max_length: float = rules.get("maxLength", inf)


class Variant(Frozen):
    def __init__(self, variant: JsonObject) -> None:
        self.name: str = variant["name"]
        self.when: str | None = variant.get("when")
        self.only_if = read_conditions(variant.get("onlyIf"))
        self.start = Step(variant["start"], "POST")


class Output(Frozen):
    def __init__(self, output: JsonObject) -> None:
        self.is_body = "body" in output
        self.text = read_selector(output.get("textPath"))
        self.items = read_selector(output.get("itemsPath", ""))
        self.base64 = read_selector(output.get("base64Path"))
        self.mime_type = read_selector(output.get("mimeTypePath"))
        self.url = read_selector(output.get("urlPath"))
        self.link = Step(output["link"], "GET") if "link" in output else None
        self.skip = read_conditions(output.get("skip"))
        self.draft = read_conditions(output.get("draft"))
        self.flags: str | None = output.get("flagsPath")


class WireEntry(Frozen):
    def __init__(self, verb: str, entry: JsonObject) -> None:
        poll = entry.get("poll", {})
        self.verb = verb
        self.kind: str = entry["kind"]
        self.is_async: bool = entry["mode"] == "async"
        self.timing = read_timing(poll)
        self.params = {name: Parameter(rules) for name, rules in sorted(entry["params"].items())}
        self.option_values: Mapping[str, list[Any]] = entry.get("optionValues", {})
        self.upload = tuple(Step(step, "POST") for step in entry.get("upload", ()))
        self.start = Step(entry["start"], "POST")
        self.variants = tuple(map(Variant, entry.get("variants", ())))
        self.id_path: str = entry.get("idPath", "")
        self.poll = Step(poll, "GET")
        self.status = read_selector(poll.get("statusPath"))
        self.empty_on: tuple[int, ...] = tuple(poll.get("emptyOn", ()))
        self.queue = Step(entry["queue"], "GET") if "queue" in entry else None
        self.queued_ids = read_selector(entry.get("queue", {}).get("idsPath"))
        self.done = read_conditions(entry.get("done"))
        self.failed = read_conditions(entry.get("failed"))
        self.partly_failed = read_conditions(entry.get("partlyFailed"))
        self.refused = read_conditions(entry.get("refused"))
        self.pending = read_conditions(entry.get("pending"))
        self.cost = read_selector(entry.get("costPath"))
        self.result = Step(entry["result"], "GET") if "result" in entry else None
        self.output = Output(entry["output"])
        self.cancel = Step(entry["cancel"], "POST") if "cancel" in entry else None
        self.accepted: Collection[str] = self.params.keys()
        self.start_gives_the_file = self.output.is_body and self.result is None
        starts = [self.start, *(variant.start for variant in self.variants)]
        self.captured_names = {name for start in starts for name in start.capture}
        self.captured_names.update([FAULT] if self.partly_failed else [])


def is_wire(entry: JsonObject) -> bool:
    return "output" in entry
