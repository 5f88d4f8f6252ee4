"""All that the judge is told about one call."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mediaconform.fake_server.script import Exchange, Route


class FileSeen(NamedTuple):
    data: bytes
    untouched: bool  # it was there before the call, and has not been written since


@dataclass(frozen=True)
class Answer:
    result: Any
    error: dict[str, Any] | None  # with an error there is no result
    progress: list[Any]

    @property
    def claims_success(self) -> bool:
        return self.error is None and not (isinstance(self.result, dict) and self.result.get("isError"))

    def to_json(self) -> dict[str, Any]:
        outcome = {"result": self.result} if self.error is None else {"error": self.error}
        return outcome | {"progress": self.progress}


@dataclass(frozen=True)
class Evidence:
    answer: Answer | None  # None if the adapter was killed or lost first
    journal: Sequence[Exchange]
    elapsed_ms: float
    exact_time: bool
    origins: Mapping[str, str]
    routes: Sequence[Route] = ()
    events: Sequence[dict[str, Any]] = ()
    log: str = ""
    files: Mapping[str, FileSeen] = field(default_factory=dict)
    state: Mapping[str, FileSeen] = field(default_factory=dict)
    answered_after: int | None = None  # requests, where the server went on listening
    deadline_ms: float | None = None  # by when the call surely had to be over
    timed_out: bool = False  # it went on until about its deadline

    @functools.cached_property
    def requests(self) -> list[Exchange]:
        return [exchange for exchange in self.journal if not exchange.resend]

    @property
    def is_overdue(self) -> bool:
        return self.deadline_ms is not None and self.elapsed_ms > self.deadline_ms
