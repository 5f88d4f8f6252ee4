"""What the schema cannot say about a wire entry: that each slot has a value, and each parameter a use."""

from collections.abc import Collection

from mediaconform.specs.documents import DocumentError, Location

from ..core.errors import MediaError
from ..core.values import JsonObject, as_text
from ..core.verbs import VERBS
from .steps import TEMPLATE_KEYS, is_wire, names_in
from .templates import SLOT, slots


def check_wire_entries(style: JsonObject) -> None:
    try:
        for verb, entry in style["verbs"].items():
            if verb in VERBS and is_wire(entry):
                _check_entry(entry, ("verbs", verb))
    except DocumentError as error:
        raise MediaError("invalid_style", f"style: {error}") from None


def _check_entry(entry: JsonObject, at: Location) -> None:
    params = entry["params"]
    starts: dict[Location, JsonObject] = {(*at, "start"): entry["start"]}
    for index, variant in enumerate(entry.get("variants", ())):
        starts[*at, "variants", index, "start"] = variant["start"]
        if "when" in variant and variant["when"] not in params:
            raise _unknown((*at, "variants", index, "when"), variant["when"], params)
    parts = [name for name, rules in params.items() if rules.get("file") == "part"]
    for location, start in starts.items():
        _check_step(start, location, params, parts)
    used = set().union(*map(names_in, starts.values()))
    for name, rules in params.items():
        if name not in used:
            raise DocumentError("", (*at, "params", name), "no start uses it", f'Add "{{{name}}}" to one')
        if "map" in rules and "default" in rules and as_text(rules["default"]) not in rules["map"]:
            raise DocumentError("", (*at, "params", name, "default"), "it is not in map", "Use a key of map")
        if rules.get("file") == "upload" and "upload" not in entry:
            raise DocumentError("", (*at, "params", name), "there is no upload step", 'Add "upload"')
    _check_upload(entry.get("upload", []), (*at, "upload"))
    of_job = {name for start in starts.values() for name in start.get("capture", ())}
    of_job |= {"id"} if entry["mode"] == "async" else set()
    for key in ("poll", "queue", "result", "cancel"):
        _check_step(entry.get(key, {}), (*at, key), of_job)
    _check_step(entry["output"].get("link", {}), (*at, "output", "link"), {*of_job, "item"})


def _check_upload(upload: list[JsonObject], at: Location) -> None:
    known = {"file"}
    for index, step in enumerate(upload):
        _check_step(step, (*at, index), known, ["file"])
        known |= set(step.get("capture", ()))
    if upload and "ref" not in known:
        raise DocumentError("", at, 'no step captures "ref"', "Capture what the start sends for the file")


def _check_step(step: JsonObject, at: Location, known: Collection[str], parts: Collection[str] = ()) -> None:
    for name in sorted(names_in(step)):
        if name not in known:
            raise _unknown(at, f"{{{name}}}", known)
    for path in step.get("set", ()):
        if any("{" in segment and not SLOT.fullmatch(segment) for segment in path.split(".")):
            raise DocumentError("", (*at, "set", path), "a slot is part of a segment", "Make it a whole one")
    texts = [step.get(key) for key in TEMPLATE_KEYS if key not in ("form", "bytes")]
    texts += [item["value"] for item in step.get("form", ()) if not SLOT.fullmatch(item["value"])]
    for slot in slots(texts):
        if slot["name"] in parts and not slot["key"]:
            problem = f"{slot[0]} is bytes, which cannot stand in text or JSON"
            raise DocumentError("", at, problem, "Make it the whole value of a form part")


def _unknown(at: Location, name: str, known: Collection[str]) -> DocumentError:
    return DocumentError(
        "", at, f"{name} has no value here", f"Use one of: {', '.join(sorted(known)) or 'none'}"
    )
