"""What the schema cannot say about a wire entry: that each slot has a value, and each parameter a use."""

from collections.abc import Collection

from mediaconform.specs.documents import DocumentError, Location

from ..core.values import as_text
from .entry import WireEntry
from .steps import Step
from .templates import SLOT, segments_of, slots


def check_entry(entry: WireEntry) -> None:
    at: Location = ("verbs", entry.verb)
    starts: dict[Location, Step] = {(*at, "start"): entry.start}
    for index, variant in enumerate(entry.variants):
        starts[*at, "variants", index, "start"] = variant.start
        if variant.when is not None and variant.when not in entry.params:
            raise _unknown((*at, "variants", index, "when"), variant.when, entry.params)
    parts = [name for name, parameter in entry.params.items() if parameter.file == "part"]
    for location, start in starts.items():
        _check_step(start, location, entry.params, parts)
    for name, parameter in entry.params.items():
        if not any(name in start.slot_names for start in starts.values()):
            raise DocumentError("", (*at, "params", name), "no start uses it", f'Add "{{{name}}}" to one')
        choices, default = parameter.map, parameter.default
        if choices and default is not None and as_text(default) not in choices:
            raise DocumentError("", (*at, "params", name, "default"), "it is not in map", "Use a key of map")
        if parameter.file == "upload" and not entry.upload:
            raise DocumentError("", (*at, "params", name), "there is no upload step", 'Add "upload"')
    _check_upload(entry.upload, (*at, "upload"))
    of_job = entry.captured_names | ({"id"} if entry.is_async else set())
    later = {"poll": entry.poll, "queue": entry.queue, "result": entry.result, "cancel": entry.cancel}
    for key, step in later.items():
        if step:
            _check_step(step, (*at, key), of_job)
    if entry.output.link:
        _check_step(entry.output.link, (*at, "output", "link"), {*of_job, "item"})


def _check_upload(upload: tuple[Step, ...], at: Location) -> None:
    known = {"file"}
    for index, step in enumerate(upload):
        _check_step(step, (*at, index), known, ["file"])
        known.update(step.capture)
    if upload and "ref" not in known:
        raise DocumentError("", at, 'no step captures "ref"', "Capture what the start sends for the file")


def _check_step(step: Step, at: Location, known: Collection[str], parts: Collection[str] = ()) -> None:
    for name in sorted(step.slot_names):
        if name not in known:
            raise _unknown(at, f"{{{name}}}", known)
    for path in step.set:
        if any("{" in segment and not SLOT.fullmatch(segment) for segment in segments_of(path)):
            raise DocumentError("", (*at, "set", path), "a slot is part of a segment", "Make it a whole one")
    mixed_fields = [value for _, value in step.form or () if not SLOT.fullmatch(value)]
    for slot in slots([*step.text_templates, *mixed_fields]):
        if slot["name"] in parts and not slot["key"]:
            problem = f"{slot[0]} is bytes, which cannot stand in text or JSON"
            raise DocumentError("", at, problem, "Make it the whole value of a form part")


def _unknown(at: Location, name: str, known: Collection[str]) -> DocumentError:
    next_step = f"Use one of: {', '.join(sorted(known)) or 'none'}"
    return DocumentError("", at, f"{name} has no value here", next_step)
