"""What a failed case shows, without the problems that only follow from another."""

import difflib
import functools
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from ..judge.harms import name_of
from ..judge.matching import Problem
from .model import CaseReport

# After one of these the call took another course, so all else that is wrong with it says nothing new.
_TURNS = re.compile(
    r"the call|the answer|the adapter|the port|error\.code|result\.(isError|reason_code)|requests|time"
)
# Any bug can show in these places. That two cases share one is no sign that they share a bug.
_COMMON = re.compile(
    r"the (call|answer|file|number).*|error\.(code|message)|requests|events"
    r"|result(\.(output|isError|files|status|text|mimeType|reason_code))?"
)
_WORD = re.compile(r"\w+|\W")
_COMPARED_WORDS = 120
_COMPLAINT_LENGTH = 40


@dataclass(frozen=True, eq=False)
class Symptom:
    case: CaseReport
    problem: Problem

    @functools.cached_property
    def place(self) -> str:
        """Such as `requests.headers.Accept`, without which request or which file."""
        where = re.sub(r'\[\d+\]|\[".*?"\]|(?<=the file) .*', "", self.problem["where"])
        return "time" if where.endswith(("atMs", "elapsedMs")) else where

    @property
    def is_a_turn(self) -> bool:
        return bool(_TURNS.fullmatch(self.place))

    @property
    def is_common(self) -> bool:
        return bool(_COMMON.fullmatch(self.place))

    @property
    def swap(self) -> tuple[str, str, str] | None:
        """The value that the port gives in place of another, in whichever field of that request or answer."""
        wanted, found = self.problem.get("expected"), self.problem.get("actual")
        if not wanted or not found or self.is_a_turn or {wanted, found} == {"true", "false"}:
            return None
        return self.place.partition(".")[0].replace("error", "result"), wanted, found

    @functools.cached_property
    def change(self) -> tuple[str, str] | None:
        """The words that the port has swapped, if the rest of a text is right."""
        wanted, found = (_WORD.findall(text) for text in self._texts())
        same = sum(1 for _ in takewhile(bool, map(str.__eq__, wanted, found)))
        wanted, found = wanted[same:][:_COMPARED_WORDS], found[same:][:_COMPARED_WORDS]
        edits = difflib.SequenceMatcher(None, wanted, found, autojunk=False).get_opcodes()
        kept = same + sum(end - start for kind, start, end, _, _ in edits if kind == "equal")
        first = next((edit for edit in edits if edit[0] != "equal"), None)
        if first is None or kept < max(1, (same + len(wanted)) / 3):
            return None
        _, start, end, found_start, found_end = first
        old, new = "".join(wanted[start:end]), "".join(found[found_start:found_end])
        return None if old.isdigit() and new.isdigit() else (old, new)

    @property
    def complaint(self) -> str | None:
        """The start of an error that the port should not have given."""
        error = self.case.get("failure", {}).get("answer", {}).get("error")
        if not isinstance(error, dict) or not (self.is_a_turn or self.place == "error.message"):
            return None
        message = re.sub(r"^(\w+:|job \S+) ", "", str(error.get("message", "")))
        if self.change:
            return None  # the right error, in other words
        if status := re.search(r"HTTP (3|5|4\d\d)", message):
            return status[0]
        return re.sub(r'"[^"]*"|\S*\d\S*', "", message).partition(":")[0][:_COMPLAINT_LENGTH] or None

    def _texts(self) -> tuple[str, str]:
        texts = self.problem.get("expected", ""), self.problem.get("actual", "")
        if all(text.startswith("…") for text in texts):  # long, and shown from where they part
            return texts
        with suppress(ValueError):
            wanted, found = map(json.loads, texts)
            if isinstance(found, list) and found:  # the files that are there, where one is missing
                found = found[0]
            if isinstance(wanted, str) and isinstance(found, str):
                return wanted, found
        return "", ""


def symptoms_of(case: CaseReport) -> Iterator[Symptom]:
    """One for each place. A script answers whatever it is sent, so a wrong header or body leads to nothing else."""
    places: set[str] = set()
    for problem in case["failure"]["problems"] if "failure" in case else ():
        symptom = Symptom(case, problem)
        if name_of(problem) or symptom.place in places:
            continue
        is_an_aftermath = (
            symptom.place.startswith(("the file", "files", "events", "progress")) or symptom.is_common
        )
        if not (is_an_aftermath and any(not place.startswith("requests.") for place in places)):
            yield symptom
        places.add(symptom.place)
        if symptom.is_a_turn or "requirement" in problem:
            return
