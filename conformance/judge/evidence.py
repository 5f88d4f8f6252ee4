"""All that the judge is told about one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mediaconform.fake_server.script import Exchange, Route


class FileSeen(NamedTuple):
    data: bytes
    untouched: bool  # it was there before the call, and has not been written since


@dataclass(frozen=True)
class Evidence:
    answer: dict[str, Any] | None  # the adapter's `result` message; None if the case had it killed
    journal: Sequence[Exchange]
    elapsed_ms: float
    exact_time: bool
    origins: Mapping[str, str]
    routes: Sequence[Route] = ()
    events: Sequence[dict[str, Any]] = ()
    log: str = ""
    files: Mapping[str, FileSeen] = field(default_factory=dict)
    state: Mapping[str, FileSeen] = field(default_factory=dict)

    @property
    def requests(self) -> list[Exchange]:
        return [exchange for exchange in self.journal if not exchange.resend]
