"""Lays what several ports did with one case side by side. No I/O."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..casefile.call import OUTCOMES
from ..casefile.case import Case
from ..reports.model import Observation

if TYPE_CHECKING:
    from ..runner.case_run import CaseRun

_SHOWN_REQUESTS = 12
_SHOWN_LOG_LINES = 10
# Each HTTP library has its own, so they would make every row differ. They are shown where the case names them.
_LIBRARY_HEADERS = {
    *("host", "accept", "accept-encoding", "accept-language", "connection", "content-length"),
    *("transfer-encoding", "sec-fetch-mode", "user-agent"),
}


@dataclass(frozen=True)
class Cell:
    lines: tuple[str, ...]
    aside: str = field(default="", compare=False)


@dataclass(frozen=True)
class Row:
    label: str
    cells: tuple[Cell | None, ...]  # None where a port did not get this far

    @property
    def differs(self) -> bool:
        return len(set(self.cells) - {None}) > 1


def is_draft(case: Case) -> bool:
    return not all(any(key in call for key in OUTCOMES) for call in case.calls)


def rows(case: Case, runs: Sequence["CaseRun | None"]) -> Iterator[Row]:
    """A run is None where the port lacks a capability."""
    yield Row("verdict", tuple(_verdict(case, run) for run in runs))
    for call in range(len(case.calls)):
        shown: list[Row] = []
        for face in case.faces:
            seen = [_observation(run, face, call) for run in runs]
            wire = list(_wire_rows(case, seen))
            heading = (f"#{call + 1} " if len(case.calls) > 1 else "") + ("tool " if face == "tool" else "")
            lists = _lists_of(case) if face == case.faces[0] else ()
            # The tool face mostly sends what the function did, and then once is enough.
            for row in (*(() if _repeats(wire, shown) else wire), *_answer_rows(seen, lists)):
                yield Row(heading + row.label, row.cells)
            shown = wire


def _repeats(wire: list[Row], shown: list[Row]) -> bool:
    return len(wire) == len(shown) and all(
        now is None or now == before
        for row, earlier in zip(wire, shown, strict=True)
        for now, before in zip(row.cells, earlier.cells, strict=True)
    )


def _lists_of(case: Case) -> tuple[str, ...]:
    """A port owes events only under the later capabilities, so elsewhere they are no difference."""
    return ("progress",) if set(case.needs) <= {"core", "clock", "bytes"} else ("progress", "events")


def _verdict(case: Case, run: "CaseRun | None") -> Cell | None:
    if run is None:
        return Cell(("unsupported",))
    return Cell(("draft: not judged" if run.verdict == "pass" and is_draft(case) else run.verdict,))


def _observation(run: "CaseRun | None", face: str, call: int) -> Observation | None:
    observations = run.observations if run else ()
    return next((each for each in observations if (each["face"], each["call"]) == (face, call)), None)


def _wire_rows(case: Case, seen: list[Observation | None]) -> Iterator[Row]:
    if not any(seen):
        return
    most = max(len(each["trace"]) for each in seen if each)
    for index in range(min(most, _SHOWN_REQUESTS) or 1):
        yield Row(
            f"request {index + 1}", tuple(_request(case, each, index) if each else None for each in seen)
        )
    if most > _SHOWN_REQUESTS:
        more = [each and len(each["trace"]) > _SHOWN_REQUESTS for each in seen]
        yield Row("more", tuple(None if has is None else Cell(("…" if has else "none",)) for has in more))


def _request(case: Case, observation: Observation, index: int) -> Cell:
    if index >= len(observation["trace"]):
        return Cell(("not sent",))
    exchange, named = observation["trace"][index], json.dumps([case.styles, case.calls]).lower()
    headers = sorted(
        f"{name.lower()}: {value}"
        for name, value in exchange["headers"]
        if name.lower() not in _LIBRARY_HEADERS or f'"{name.lower()}"' in named
    )
    reply_headers = "".join(f" [{name}: {value}]" for name, value in exchange.get("replyHeaders", ()))
    lines = [
        f"> {exchange['method']} {{{exchange['origin']}}}{exchange['path']}",
        *headers,
        _in_one_spelling(exchange["body"]),
        f"< {exchange['reply']}{reply_headers} {exchange.get('replyBody', '')}".rstrip(),
    ]
    return Cell(tuple(filter(None, lines)), f"at {exchange['atMs']:.0f} ms")


def _in_one_spelling(body: str) -> str:
    """Key order and spacing are free, and so are no difference between ports."""
    try:
        return compact(json.loads(body))
    except (ValueError, RecursionError):
        return body


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _answer_rows(seen: list[Observation | None], keys: Sequence[str]) -> Iterator[Row]:
    answers = [each.get("answer", {}) if each else None for each in seen]
    if any(seen):
        yield Row("answer", tuple(None if answer is None else _outcome(answer) for answer in answers))
    for key in keys:
        if any(answer and answer.get(key) for answer in answers):
            lists = [None if answer is None else answer.get(key) or [] for answer in answers]
            yield Row(key, tuple(None if items is None else _listed(items) for items in lists))
    if any(each and each["problems"] for each in seen):
        yield Row("problems", tuple(Cell(tuple(_problem_lines(each))) if each else None for each in seen))


def _outcome(answer: dict[str, Any]) -> Cell:
    error = answer.get("error")
    if isinstance(error, dict):  # only the message is common to every capability
        fields = {key: value for key, value in error.items() if key != "message"}
        return Cell((f"error {compact(error.get('message'))}",), compact(fields) if fields else "")
    return Cell((f"result {compact(answer['result'])}" if "result" in answer else "none",))


def _listed(items: list[Any]) -> Cell:
    more = ["…"] if len(items) > _SHOWN_REQUESTS else []
    return Cell((*map(compact, items[:_SHOWN_REQUESTS]), *more) or ("none",))


def _problem_lines(observation: Observation) -> Iterator[str]:
    for problem in observation["problems"]:
        yield f"{problem['where']} {problem['message']}"
        if "expected" in problem:
            yield from (f"  expected {problem['expected']}", f"  actual   {problem.get('actual', '')}")
    if observation["problems"]:
        yield from (f"| {line}" for line in observation["stderr"].splitlines()[-_SHOWN_LOG_LINES:])
