"""What makes a case that loads a good one: it can be traced, stays on the fake's origins, and cannot flake."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mediaconform import specs
from mediaconform.specs.documents import DocumentError, Location
from mediaconform.specs.requirements import Requirement, requirements

from ..casefile.case import Case
from ..casefile.setting import is_time
from ..runner.pacing import MIN_DEADLINE_MS
from .walking import values_in

SPECS = Path(specs.__file__).parent

_BULLET = re.compile(r"^\s*[-*] \*\*([A-Z][\w-]*-\d+\w*)\*\*", re.MULTILINE)
_ORIGIN = re.compile(r"\{(?:server|cdn|stranger)\}")
# Only schemes that a client can connect by: store://clip.mov names no host on any network.
_URL = re.compile(r"(?i)(?:^|(?:http|ws|ftp)s?:)//[^/?#\s\"'<>\\,;)]+")
_HOST = re.compile(r"\{(?:server|cdn|stranger)\.host\}")
_MAX_QUICK_MS = 10_000
_FAKE_HOST = "fake.invalid"
_DATA_KEYS = {"defaults", "args", "body", "result"}


class Placed(NamedTuple):
    """A case, and where its file has it."""

    case: Case
    location: Location

    def fault(self, problem: str, next_step: str) -> DocumentError:
        return DocumentError(self.case.file, self.location, f"{self.case.id} {problem}", next_step)


def citation_faults(placed: Placed, *, strict: bool) -> Iterator[DocumentError]:
    """Unless `strict`, a case may cite nothing, or rules of its author's own, under a prefix that is not ours."""
    case, known = placed.case, requirements()
    if strict and not case.requirements:
        yield placed.fault("cites no requirement", 'List the rules that it pins under "requirements"')
    for id in case.requirements:
        if id not in known:
            if strict or id.upper().rpartition("-")[0] in {each.rpartition("-")[0] for each in known}:
                yield placed.fault(f"cites {id}, which no spec defines", "Mend the id")
        elif (capability := known[id].capability) and capability not in case.needs:
            yield placed.fault(f"cites {id}, a rule of {capability}", f'Add "{capability}" to its "needs"')


def url_faults(placed: Placed) -> Iterator[DocumentError]:
    case = placed.case
    texts = [
        value
        for location, value in values_in([case.styles, case.calls, case.files])
        if isinstance(value, str) and not _is_comment(location)
    ]
    for url in dict.fromkeys(url for text in texts for url in _foreign_urls(text)):
        yield placed.fault(f'names "{url}"', "Put every URL on {server}, {cdn} or {stranger}")


def _is_comment(location: Location) -> bool:
    keys = [step for step in location if isinstance(step, str)]
    return not _DATA_KEYS & set(keys) and any(key == "note" or key[:1] == "_" for key in keys)


def _foreign_urls(text: str) -> Iterator[str]:
    # Filled in first, since "{server}@example.com" starts with a placeholder and is on another host.
    filled = _ORIGIN.sub(f" http://{_FAKE_HOST}:1", _HOST.sub(f"{_FAKE_HOST}:1", text.replace("\\/", "/")))
    for url in _URL.findall(filled) if "//" in filled else ():
        try:
            host = urlsplit(url).hostname
        except ValueError:
            continue
        # Base64 can start with two slashes, and has no dot.
        if host and host not in (_FAKE_HOST, "*") and (url[0] != "/" or "." in host or host == "localhost"):
            yield url.replace(f"http://{_FAKE_HOST}:1", "{…}")


def deadline_faults(placed: Placed) -> Iterator[DocumentError]:
    case = placed.case
    if "clock" in case.needs and not case.real_time:
        return
    deadlines = {
        value
        for location, value in values_in([case.styles, case.calls])
        if location[-1:] == ("timeoutMs",) and type(value) in (int, float) and not _DATA_KEYS & set(location)
    }
    for ms in sorted(ms for ms in deadlines if 0 < ms < MIN_DEADLINE_MS):
        next_step = f'Make it {MIN_DEADLINE_MS} or more, which a busy machine can meet, or need "clock"'
        yield placed.fault(f"has a deadline of {ms} ms in real time", next_step)
    for location, ms in () if case.slow else values_in(case.calls):
        if location[-1:] in (("atMs",), ("expectElapsedMs",)) and is_time(ms) and ms > _MAX_QUICK_MS:
            yield placed.fault(f"takes {ms} ms in real time", 'Mark it "slow", or need "clock"')
            break


def twin_faults(cases: Iterable[Placed]) -> Iterator[DocumentError]:
    first: dict[str, Case] = {}
    for placed in cases:
        case = placed.case
        run = [
            case.styles,
            [_uncommented(call) for call in case.calls],
            case.files,
            case.down,
            case.real_time,
        ]
        twin = first.setdefault(json.dumps([run, sorted(case.faces)], sort_keys=True), case)
        if twin is not case:
            yield placed.fault(f"is the same as {twin.id}", "Keep one, with the requirements of both")


def _uncommented(call: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in call.items() if not _is_comment((key,))}


def rules_in(folder: Path) -> Iterator[tuple[Path, Requirement]]:
    """Those of capabilities, which cases must pin."""
    for id, path in _bullets(folder):
        if (rule := requirements().get(id)) and rule.capability:
            yield path, rule


def uncovered_requirements(cases: Sequence[Case], folder: Path = SPECS) -> Iterator[str]:
    cited = {id for case in cases for id in case.requirements}
    for path, rule in rules_in(folder):
        if rule.id not in cited:
            yield f"{path}: {rule.id} has no case. Write one that cites it."


def _bullets(folder: Path) -> list[tuple[str, Path]]:
    return [
        (id, path)
        for path in sorted(folder.glob("*.md"))
        for id in _BULLET.findall(path.read_text("utf-8-sig"))
    ]


def misnumbered_requirements(folder: Path = SPECS) -> Iterator[str]:
    homes = _bullets(folder)
    counts = Counter(id for id, _ in homes)
    for id, path in dict.fromkeys(homes):
        if counts[id] > 1:
            yield f"{path}: {id} is defined {counts[id]} times in the specs. Give each rule its own id."
        elif id not in requirements():
            yield f"{path}: {id} is not read as a rule. Start its line with `- **LETTERS-1** (must) ` or `(should) `."
