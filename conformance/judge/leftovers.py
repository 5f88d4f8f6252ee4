"""Judges what a call left behind: files on disk, and text that must be nowhere."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from mediaconform.fake_server import content
from mediaconform.fake_server.script import wildcard

from ..casefile.case import JsonObject
from .evidence import Evidence, FileSeen
from .matching import Problem, differences, field_differences, mismatch, parse_json
from .traffic import digest


def judge_files(expected: JsonObject, seeded: JsonObject, files: Mapping[str, FileSeen]) -> Iterator[Problem]:
    implied = {name: {"untouched": True} for name, entry in seeded.items() if "bytes" in entry}
    unclaimed = dict(files)
    # Exact names first, so that a wildcard cannot take their files.
    for pattern, facts in sorted((implied | expected).items(), key=lambda item: "*" in item[0]):
        glob = wildcard(pattern)
        found = {
            name: list(_file(facts, unclaimed[name], name)) for name in unclaimed if glob.fullmatch(name)
        }
        if not found:
            yield mismatch(f"the file {pattern}", pattern, sorted(files), "is missing")
            continue
        best = min(found, key=lambda name: len(found[name]))
        del unclaimed[best]
        yield from found[best]
    for name, file in unclaimed.items():
        yield {"where": f"the file {name}", "message": f"is extra ({len(file.data)} bytes)"}


def _file(facts: JsonObject, file: FileSeen, name: str) -> Iterator[Problem]:
    where = f"files[{json.dumps(name, ensure_ascii=False)}]"
    if "bytes" in facts:
        yield from differences(digest(content.whole(facts["bytes"])), digest(file.data), f"{where}.bytes")
    if "json" in facts:
        yield from differences(facts["json"], parse_json(file.data), f"{where}.json")
    seen = {
        "size": len(file.data),
        "sha256": hashlib.sha256(file.data).hexdigest(),
        "untouched": file.untouched,
    }
    yield from field_differences({key: facts[key] for key in seen if key in facts}, seen, where)


def output_of(evidence: Evidence) -> dict[str, bytes]:
    """All that the call said or wrote, by place."""
    places = {
        "the answer": json.dumps(evidence.answer and evidence.answer.to_json()).encode(),
        "an event": json.dumps(evidence.events).encode(),
        "the adapter's log": evidence.log.encode(),
    }
    for label, files in (("the file", evidence.files), ("the state file", evidence.state)):
        places |= {
            f"{label} {name}": name.encode(errors="replace") + b"\n" + file.data
            for name, file in files.items()
            if not file.untouched
        }
    return places


def judge_absence(texts: Collection[str], keys: Collection[str], evidence: Evidence) -> Iterator[Problem]:
    """An error's `replies` hold what the provider sent (PAID-3), so only a key is out of place there."""
    for text in texts:
        places = output_of(evidence if any(key in text for key in keys) else _without_replies(evidence))
        forms = {text.encode(errors="replace"), json.dumps(text)[1:-1].encode()}
        for place, data in places.items():
            if any(form in data for form in forms):
                yield {"where": place, "message": f"holds {json.dumps(text[:80])}, which must appear nowhere"}


def _without_replies(evidence: Evidence) -> Evidence:
    if not (evidence.answer and evidence.answer.error):
        return evidence
    return replace(evidence, answer=replace(evidence.answer, error=evidence.answer.error | {"replies": None}))
