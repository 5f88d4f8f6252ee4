"""What a simulation remembers. A server that runs for long forgets old requests and jobs, but never a charge."""

import sys
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from ..script import Exchange
from .jobs import Job
from .provider import Billing
from .values import Holdings
from .visits import Visit

KEPT_BYTES = 32 * 2**20  # of requests and replies: some thousands of the usual size
KEPT_JOBS = 10_000
_KEPT_VISITS = 16  # however large they are
_BYTES_OF_A_VISIT = 4_000  # beside its bodies
_SMALL_BODY = 2_000
_DISK_FOR_MEMORY = 16  # so much of a body on disk weighs as a byte in memory


class Charge(NamedTuple):
    """A job that was, or may have been, charged for, whether or not the client heard of it."""

    id: str
    at_ms: float
    path: str
    state: str
    billing: Billing

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "atMs": self.at_ms,
            "path": self.path,
            "state": self.state,
            "billing": self.billing,
        }


class Record:
    def __init__(self, holdings: Holdings, *, forgets: bool) -> None:
        self.journal: list[Exchange] = []
        self.visits: list[Visit] = []
        self.weight = 0  # about the bytes of memory that the visits take
        self.has_forgotten = False
        self.on_visit: Callable[[Visit], None] = lambda visit: None  # before the client can know of it
        self._holdings = holdings
        self._forgets = forgets
        self._jobs: deque[Job] = deque()
        self._earlier_charges: list[Charge] = []

    @property
    def ledger(self) -> list[Charge]:
        return [*self._earlier_charges, *(_charge(job) for job in self._jobs if job.billing != "free")]

    def add(self, visit: Visit) -> None:
        self.visits.append(visit)
        self.weight += _weight(visit)
        self.on_visit(visit)
        if visit.started_job and visit.job:
            self._jobs.append(visit.job)
        if self._forgets and len(self._jobs) > KEPT_JOBS:
            self._forget_job(self._jobs.popleft())
        if self._forgets and self.weight > KEPT_BYTES and len(self.visits) > _KEPT_VISITS:
            self._forget_older_visits()

    def add_outgoing(self, visit: Visit) -> None:
        """A request that is still arriving is in the journal, and has no visit yet. This one goes before it."""
        self.journal.insert(len(self.visits), visit.exchange)
        self.add(visit)

    def _forget_job(self, job: Job) -> None:
        if job.billing != "free":
            self._earlier_charges.append(_charge(job))
        self._holdings.remove(job)

    def _forget_older_visits(self) -> None:
        count = len(self.visits) // 4
        for visit in self.visits[:count]:
            self.weight -= _weight(visit)
            self._holdings.uploads.pop(visit.upload_id or "", None)
            visit.exchange.reply, visit.exchange.raw_headers = None, ()  # its job still holds the request
            if visit.exchange.body_size > _SMALL_BODY:
                visit.request.drop_body()
        del self.visits[:count], self.journal[:count]
        self.has_forgotten = True


def _weight(visit: Visit) -> int:
    exchange = visit.exchange
    is_parsed_whole = exchange.body.startswith(b"{")
    body = len(exchange.body) + exchange.body_size // (1 if is_parsed_whole else _DISK_FOR_MEMORY)
    reply = exchange.reply.content if exchange.reply else None
    return _BYTES_OF_A_VISIT + body + (len(reply) if isinstance(reply, bytes) else 0)


def _charge(job: Job) -> Charge:
    start = job.request.exchange
    return Charge(job.id, round(start.at_ms, 1), sys.intern(start.target), job.state, job.billing)
