"""The story of every call is `run_job`: a start that is sent once, and the one poll loop, under one deadline."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from math import inf
from typing import Any, Protocol

from .errors import MediaError
from .host import Host
from .http import Client, Read, Request, T
from .style import Timing


@dataclass(frozen=True, repr=False)
class Job:
    """What the latest reply says of the work. A sync verb's job has no id, and is done at once."""

    id: str | None
    status: str = ""
    reply: Any = None
    done: bool = False
    failure: MediaError | None = None
    captures: Mapping[str, str] = field(default_factory=dict)  # only in the wire form

    @property
    def is_running(self) -> bool:
        return not (self.done or self.failure)


Start = Callable[[], Awaitable[Job]]  # a start that has passed every check, and waits to be sent


class Form(Protocol):
    """What `run_job` needs of an entry's form. The core has one, `CoreForm`."""

    async def poll(self, job: Job) -> Job: ...

    async def collect(self, job: Job) -> Job:
        """The done job with its final reply, which may take one more request. If not, it is `job` itself."""


async def run_job(call: "Call", form: Form, start: Start | Job) -> Job:
    """Start a job, or take up one that has started, and return it when it is done."""
    async with call.deadline(call.timing.timeout_ms):
        # `call.job` follows `job`, so that an error from anywhere can name the job.
        if isinstance(start, Job):  # `recovery` resumes from a handle
            job = call.job = start
        else:
            job = call.job = await start()  # the paid request: see the form's `_start`
            call.on_start(job)
        while job.is_running:
            await call.wait(call.timing.interval_ms)
            job = call.job = await form.poll(job)
            call.host.on_progress({"verb": call.client.verb, "jobId": str(job.id), "status": job.status})
        if job.done:
            job = call.job = await form.collect(job)
    if job.failure:
        raise job.failure
    return job


@dataclass(repr=False)
class Call:
    """The parts of one call, and all that changes while it runs."""

    host: Host
    client: Client
    timing: Timing
    # Three hooks for the layers. The core leaves them as they are, and so never tries again.
    # `retry` gives the pause in ms after the nth fault in a row, or None to give up.
    retry: Callable[["Call", MediaError, int], float | None] = lambda call, error, count: None
    paying: Callable[[], AbstractContextManager[None]] = nullcontext  # `safety` notes what may be charged
    on_start: Callable[[Job], None] = lambda job: None  # `recovery` announces the handle

    job: Job | None = None
    deadline_ms: float = 0
    has_retried: bool = False

    async def pay(self, request: Request, read: Read[T]) -> T:
        """Send the start. Nothing ever sends it again."""
        with self.paying():
            return await self.client.send(request, read)

    async def ask(self, request: Request, read: Read[T], max_tries: float = inf) -> T:
        """Send a request that costs nothing, and again for as long as `retry` says."""
        faults = 0
        while True:
            try:
                return await self.client.send(request, read)
            except MediaError as error:
                faults += 1
                if faults >= max_tries or (pause_ms := self.retry(self, error, faults)) is None:
                    raise
            self.has_retried = True
            await self.wait(pause_ms)

    async def wait(self, ms: float) -> None:
        clock = self.host.clock
        remaining_ms = self.deadline_ms - clock.now_ms()
        await clock.sleep(max(0, min(ms, remaining_ms)))
        if ms >= remaining_ms or clock.now_ms() >= self.deadline_ms:  # a timer can fire early (TIME-6)
            raise TimeoutError

    @asynccontextmanager
    async def deadline(self, timeout_ms: int) -> AsyncIterator[None]:
        self.deadline_ms = self.host.clock.now_ms() + timeout_ms
        try:
            async with self.host.clock.deadline(self.deadline_ms):
                yield
        except TimeoutError:
            subject = f"job {self.job.id}" if self.job and self.job.id else f"{self.client.verb}:"
            raise MediaError("timeout", f"{subject} timed out after {timeout_ms}ms") from None
