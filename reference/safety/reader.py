"""Reads each reply of a call within the caps, and puts it on the bill."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import httpx

from ..core import values
from ..core.errors import HttpStatusError, MediaError
from ..core.http import Reader, T
from ..core.style import Api, Timing
from . import caps
from .bill import Bill, Receipt
from .credentials import Auth

_KEPT_PAST_THE_CAP = 2**16


class Service(NamedTuple):
    """Whom a call talks to, and how its replies are understood. The defaults are the core form's."""

    verb: str
    api: Api
    auth: Auth
    timing: Timing = Timing()
    decode: Callable[[str], Any] = values.parse
    weigh: Callable[[MediaError, Any], None] | None = None  # corrects an error by the JSON of its reply


class CappedReader(Reader):
    def __init__(self, service: Service, bill: Bill, cap: int | None) -> None:
        self._service = service
        self._parse = partial(caps.parse, service.verb, decode=service.decode)
        self._bill = bill
        self._cap = cap or caps.MAX_RESPONSE_BYTES

    @property
    def latest(self) -> Receipt:
        """A call reads one reply at a time, so this is the one that is being read."""
        return self._bill.receipts[-1]

    def latest_json(self) -> Any:
        """For a reply that has failed. None if it is not JSON, or is too long to be a reason."""
        with suppress(ValueError, MediaError):
            if self._bill.receipts and len(self.latest.body) <= caps.LARGE:
                return self._parse(caps.as_text(self.latest.content))
        return None

    @contextmanager
    def reading(self, url: str, response: httpx.Response) -> Iterator[None]:
        self._bill.add(Receipt(url, response.status_code, response.headers))
        try:
            yield
        except MediaError as error:
            if isinstance(error, HttpStatusError):
                error.details["url"] = url
            if self._service.weigh:
                self._service.weigh(error, self.latest_json())
            raise

    async def whole(self, response: httpx.Response) -> bytearray:
        body = self.latest.body = bytearray()
        try:
            async for piece in caps.capped_body(response, self._cap, self._service.verb, "maxResponseBytes"):
                body += piece
        except caps.OverTheCapError:
            self.latest.body, self.latest.is_truncated = body[:_KEPT_PAST_THE_CAP], True
            raise
        return body

    async def text(self, response: httpx.Response) -> str:
        return (await self.whole(response))[: 2 * caps.LARGE].decode("utf-8-sig", "replace")

    async def json(self, response: httpx.Response) -> Any:
        text = await self.offload(self._as_text, await self.whole(response))
        return await self.offload(self._parse, text)

    def _as_text(self, body: bytes | bytearray) -> str:
        text = caps.as_text(body)
        if len(body) > caps.LARGE and body.startswith(b"{"):
            self.latest.body = text  # to keep both would take half as much memory again
        return text

    def quote(self, text: str) -> str:
        return self._bill.redactor.quote(text)

    async def offload(self, work: Callable[..., T], *args: Any) -> T:
        """Do work that grows with the size of a reply: in a thread, if a reply was large."""
        return await caps.off_the_loop(sum(len(each.body) for each in self._bill.receipts), work, *args)
