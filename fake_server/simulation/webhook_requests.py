"""What a webhook holds: the job as it has ended, or a forger's version of it. No I/O."""

import hashlib
import math
from dataclasses import dataclass, replace

from ..clocks import Clock
from ..faults import Fault
from ..script import Exchange, Reply
from . import media, signing
from .jobs import File, Job
from .replies import show
from .request import Request
from .templates import Facts
from .values import Holdings
from .visits import Visit


@dataclass(frozen=True)
class Message:
    """Each try of it has the same id and body, and a new signature."""

    id: str
    body: bytes
    held: Visit  # says what the body holds
    forged_file: File | None

    @property
    def is_forged(self) -> bool:
        return self.forged_file is not None

    def new_try(self, url: str, clock: Clock, fault: Fault | None) -> Visit:
        job, webhook = self.held.job, self.held.provider.webhook
        assert job and webhook
        facts = Facts(
            id=job.id,
            messageId=self.id,
            timestamp=str(int(clock.clients_time())),  # a receiver compares it with its own clock
            body=self.body.decode(),
            bodySha256=hashlib.sha256(self.body).hexdigest(),
        )
        facts["signature"] = signing.sign(webhook.scheme, webhook.signs(facts), forged=self.is_forged)
        headers = {"Content-Type": "application/json", **webhook.headers(facts)}
        raw_headers = [(name.encode(), value.encode()) for name, value in headers.items()]
        exchange = Exchange(
            clock.now_ms(), "server", "POST", url, raw_headers, self.body, body_size=len(self.body)
        )
        return Visit(
            self.held.site, Request(exchange), job=job, file=self.forged_file, fault=fault, is_webhook=True
        )

    def note_arrival(self, visit: Visit) -> None:
        visit.exchange.answered, visit.gave_id = True, self.held.gave_id
        if not self.is_forged:
            visit.told_end, visit.gave_result = self.held.told_end, self.held.gave_result
            visit.gave_media = self.held.gave_media


def message_about(job: Job, start: Visit, holdings: Holdings, *, forged: bool = False) -> Message:
    assert start.provider.webhook
    held = Visit(start.site, start.request, job=job)
    forged_file = _forged_file(start, holdings) if forged else None
    shown = replace(job, state="succeeded", files=[forged_file]) if forged_file else job
    body = Reply(show(job.start, held, shown, holdings, start.provider.webhook.view)).content
    assert isinstance(body, bytes)
    return Message(f"msg_{holdings.new_token()}", body, held, forged_file)


def _forged_file(start: Visit, holdings: Holdings) -> File:
    id, signature = holdings.new_token(), holdings.new_token()
    url = f"{start.site.urls['stranger']}/files/{id}/output.png?signature={signature}"
    file = holdings.files[id] = File(id, media.white_image(), [url], [signature], math.inf, is_forged=True)
    return file
