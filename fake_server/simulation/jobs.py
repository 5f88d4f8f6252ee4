"""A job, from its start to its end, and the files that it makes."""

import asyncio
from dataclasses import dataclass, field

from ..clocks import Clock
from ..faults import is_refusal
from .media import Media, black_image
from .provider import EMPTY_FIELD, FLAGGED, Billing, Route
from .request import Request

# A job moves when it is asked about, so that no verdict depends on the machine's speed.
POLLS_TO_END = 2
LONGEST_JOB_MS = 10_000  # so that a client with a long interval need not sit out two of them
SLOW_JOB_MS = 20 * 60_000
SECONDS_UNPOLLED = 0.3  # of real time, for a job whose end is pushed to the client
SECONDS_BETWEEN_LOOKS = 0.05  # the provider's clock may jump, so we cannot sleep until a slow job's end
UNFINISHED = ("queued", "running")


@dataclass(slots=True, eq=False)
class File:
    id: str
    media: Media
    urls: list[str] = field(default_factory=list)  # each that it has had
    signatures: list[str] = field(default_factory=list)  # of those on `cdn`
    expires_at_ms: float = 0
    generation: int = 0  # of its job
    is_forged: bool = False  # a stranger's, and no job's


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
    generation: int = 0  # the number of its provider's earlier jobs
    least_ms: float = 0  # it cannot end sooner after its start
    has_empty_field: bool = False
    webhook_url: str | None = None

    @property
    def has_ended(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def final_state(self) -> str:
        return self.state if self.has_ended else self.ending

    @property
    def due_ms(self) -> float:
        """When it is done at the latest, if it ever is, whether or not anyone asks."""
        return self.request.exchange.at_ms + max(self.least_ms, LONGEST_JOB_MS)

    @property
    def billing(self) -> Billing:
        stated, status = self.start.billing, self.error_status
        if status is None:
            usual: Billing = "billed" if self.final_state in ("succeeded", "running", FLAGGED) else "unknown"
            return stated.get(self.final_state, usual)
        for name in (self.final_state, str(status), f"{status // 100}xx"):
            if name in stated:
                return stated[name]
        return "free" if is_refusal(status) else "unknown"

    def poll(self, now_ms: float) -> None:
        self.polls += 1
        if self.polls >= POLLS_TO_END or now_ms - self.request.exchange.at_ms >= LONGEST_JOB_MS:
            self.finish(now_ms)
        elif not self.has_ended:
            self.state = "running"

    def finish(self, now_ms: float) -> bool:
        """False if it is slow or endless, and so still runs."""
        if not self.has_ended:
            is_early = now_ms - self.request.exchange.at_ms < self.least_ms
            self.state = "running" if is_early else self.ending
        return self.has_ended

    async def end(self, clock: Clock) -> None:
        while not self.finish(clock.now_ms()):
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    def meet(self, fault: str) -> None:
        if fault == "links_elsewhere":
            self.links_elsewhere = True
        elif fault == "no_result":
            self.files = []
        elif fault == "slow":
            self.least_ms = SLOW_JOB_MS
        elif fault == EMPTY_FIELD:
            self.has_empty_field = True
        else:
            self.ending = "running" if fault == "endless" else fault
        if fault == FLAGGED:
            self.files = [File(file.id, black_image(file.media.extension)) for file in self.files]
