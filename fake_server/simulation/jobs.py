"""A job, from its start to its end, and the files that it makes."""

from dataclasses import dataclass, field

from ..faults import is_refusal
from .media import Media
from .provider import Billing, Route
from .request import Request

# A job moves when it is asked about, so that no verdict depends on the machine's speed.
POLLS_TO_END = 2
LONGEST_JOB_MS = 10_000  # so that a client with a long interval need not sit out two of them
UNFINISHED = ("queued", "running")


@dataclass(slots=True, eq=False)
class File:
    id: str
    media: Media
    urls: list[str] = field(default_factory=list)  # each that it has had
    signatures: list[str] = field(default_factory=list)  # of those on `cdn`
    expires_at_ms: float = 0


@dataclass(slots=True, eq=False)
class Job:
    id: str
    start: Route
    request: Request
    files: list[File]
    ending: str = "succeeded"  # the state that it will stay in
    state: str = "queued"
    polls: int = 0
    links_elsewhere: bool = False  # its replies say that the API is on another origin
    error_status: int | None = None  # the provider's own, if that was its answer to the start
    deleted: bool = False

    @property
    def has_ended(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def final_state(self) -> str:
        return self.state if self.has_ended else self.ending

    @property
    def billing(self) -> Billing:
        stated, status = self.start.billing, self.error_status
        if status is None:
            usual: Billing = "billed" if self.final_state in ("succeeded", "running") else "unknown"
            return stated.get(self.final_state, usual)
        for name in (self.final_state, str(status), f"{status // 100}xx"):
            if name in stated:
                return stated[name]
        return "free" if is_refusal(status) else "unknown"

    def poll(self, now_ms: float) -> None:
        self.polls += 1
        if not self.has_ended:
            is_due = self.polls >= POLLS_TO_END or now_ms - self.request.exchange.at_ms >= LONGEST_JOB_MS
            self.state = self.ending if is_due else "running"
