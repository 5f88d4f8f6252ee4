"""Cases as one self-contained file, for ports that replay them in their own test suite."""

import json
from collections import Counter
from collections.abc import Sequence

from mediaconform.specs.capabilities import VERSION, with_needs

from ..casefile.case import Case, JsonObject
from ..casefile.loading import EXPORT_MARK
from ..errors import UsageError
from .features import features_of, meaning
from .flattening import flattened

_HOW_TO_REPLAY = (
    "For each case, start an HTTP server, and put its origin for {server} in style.baseUrl and in the script's "
    "headers; {cdn} is only text. The server answers the Nth request with the Nth reply of `script`, and the last "
    "reply repeats. With only the variables of `env` set, make an engine from `style` and call `verb` with `args`. "
    "Compare `result` whole, or the error's message with `error`; with `styleError` the error may come at load. "
    "Where they are given, check `expectRequests` (number, order, method, path as sent, JSON body or none), "
    "`expectHeaders` (on every request) and `expectProgress` (statuses). If there is a `tool`, rewind the script, "
    "call the tool of that `name`, and compare its result with the other keys. A case that needs more than this "
    "lists it in `_features`: skip the case, visibly, unless your replayer has them all."
)


def exported(cases: Sequence[Case], capabilities: Sequence[str], *, former_ids: bool = False) -> JsonObject:
    """The cases that a port with these capabilities, and those that they need, can run."""
    declared = with_needs(capabilities)
    entries = [_entry(case, former_ids) for case in cases if set(case.needs) <= set(declared)]
    if not entries:
        raise UsageError(f"every chosen case needs more than {', '.join(declared)}. Add --capability NAME.")
    counts = Counter(feature for entry in entries for feature in entry.get("_features", ()))
    return {
        "casesVersion": 1,
        EXPORT_MARK[0]: EXPORT_MARK[1],
        "_harnessVersion": VERSION,
        "_capabilities": list(declared),
        "_doc": _HOW_TO_REPLAY,
        "_features": {
            feature: {"cases": count, "meaning": meaning(feature)} for feature, count in counts.most_common()
        },
        "cases": entries,
    }


def _entry(case: Case, former_ids: bool) -> JsonObject:
    if case.simulation:  # only the harness can play it
        return {"name": case.id, "_features": ["trial"], **({"slow": True} if case.slow else {})}
    entry = flattened(case)
    features = features_of(entry)
    if former_ids and case.former_ids:
        entry["formerIds"] = list(case.former_ids)
    return {"name": entry["name"], "_features": features} | entry if features else entry


def as_text(document: JsonObject) -> str:
    """ASCII, with a line for each feature and each case, so that a diff names what changed."""
    features = [f"{json.dumps(name)}: {json.dumps(about)}" for name, about in document["_features"].items()]
    values = {key: json.dumps(value) for key, value in document.items() if key != "cases"} | {
        "_features": "{" + _lines(features, "    ") + "  }",
        "cases": "[" + _lines([json.dumps(entry) for entry in document["cases"]], "    ") + "  ]",
    }
    return "{" + _lines([f'"{key}": {value}' for key, value in values.items()], "  ") + "}\n"


def _lines(items: list[str], indent: str) -> str:
    return ",".join(f"\n{indent}{item}" for item in items) + "\n"


def summary(document: JsonObject) -> str:
    cases = document["cases"]
    plain = sum("_features" not in entry for entry in cases)
    lines = [f"{len(cases)} cases for {', '.join(document['_capabilities'])}; {plain} in the plain format."]
    if document["_features"]:
        lines.append("A native replayer needs these features for the others. The file says what each means.")
        lines += [f"{about['cases']:>6}  {name}" for name, about in document["_features"].items()]
    return "\n".join(lines)
