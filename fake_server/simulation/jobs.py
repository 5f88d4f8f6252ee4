"""A job, from its start to its end, and the files that it makes."""

from dataclasses import dataclass, field
from typing import Any

from .media import Media
from .provider import Route
from .request import Request

# A job moves when it is asked about, so that no verdict depends on the machine's speed.
POLLS_TO_END = 2
LONGEST_JOB_MS = 10_000  # so that a client with a long interval need not sit out two of them
UNFINISHED = ("queued", "running")


@dataclass(slots=True)
class File:
    id: str
    media: Media
    urls: list[str] = field(default_factory=list)  # each that it has had
    signature: str = ""  # of the last one
    expires_at_ms: float = 0


@dataclass(slots=True)
class Job:
    id: str
    start: Route
    request: Request
    files: list[File]
    ending: str = "succeeded"  # the state that it will stay in
    state: str = "queued"
    polls: int = 0
    links_origin: str = "server"  # where its replies say that the API is

    @property
    def has_ended(self) -> bool:
        return self.state not in UNFINISHED

    def to_json(self) -> dict[str, Any]:
        start = self.request.exchange
        return {"id": self.id, "atMs": round(start.at_ms, 1), "path": start.target, "state": self.state}

    def poll(self, now_ms: float) -> None:
        self.polls += 1
        if not self.has_ended:
            is_due = self.polls >= POLLS_TO_END or now_ms - self.request.exchange.at_ms >= LONGEST_JOB_MS
            self.state = self.ending if is_due else "running"
