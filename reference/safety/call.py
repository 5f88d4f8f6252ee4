"""Stands between a call and its caller: caps each reply, knows what may be charged, and lets no secret out."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import httpx

from ..binary import SNIFF_BYTES, sniff
from ..core.call import Call
from ..core.errors import EnvelopeError, HttpStatusError, MediaError, TransportError
from ..core.host import Host
from ..core.http import MAX_QUOTED, Client, Reader, shortened
from ..core.style import Api, Timing
from ..core.values import JsonObject
from ..proxies import ProxyChooser
from . import caps
from .causes import is_lasting
from .credentials import Auth, check_credentials, credentials_of, secrets_of
from .redaction import Redactor, without_media
from .way_back import mark_as_paid

T = TypeVar("T")
_MAY_BE_SECRET = re.compile(r"(?<=://)[^/?#]*@|[?#].*", re.DOTALL)  # of a URL: its user, and a signature
_NOT_AWAITED = "on_progress and on_event are not awaited. Give a plain function, which may start a task"


class Safety:
    """It makes the `call`, whose work must be done inside `run`."""

    def __init__(
        self,
        host: Host,
        verb: str,
        api: Api,
        auth: Auth,
        timing: Timing,
        max_response_bytes: int | None = None,
        max_quoted: int = MAX_QUOTED,
    ) -> None:
        self._verb = verb
        self._auth = auth
        self._max_response_bytes = max_response_bytes or caps.MAX_RESPONSE_BYTES
        self._max_quoted = max_quoted
        self._largest_reply = 0
        self._callback_error: Exception | None = None
        if any(map(inspect.iscoroutinefunction, [host.on_progress, host.on_event])):
            raise MediaError("invalid_argument", f"{verb}: {_NOT_AWAITED}")
        self.redactor = Redactor(secrets_of(api, auth, host.env))
        redacting_host = replace(
            host,
            on_progress=partial(self._tell, host.on_progress),
            on_event=partial(self._tell, host.on_event),
        )
        reader = Reader(self._read_text, self._parse, self.quote)
        credentials = credentials_of(api, auth, host.env)
        self._client = Client(verb, api, credentials, reader, host.transport or ProxyChooser)
        self.call = Call(redacting_host, self._client, timing, paying=self._paying)

        self.may_be_charged = False
        self.way_back: JsonObject = {}  # to what was paid for. Every error from then on has these fields

    def check_credentials(self) -> None:
        check_credentials(self._verb, self._client.api, self._auth, self.call.host.env)

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            with self.redactor.in_logs():
                async with self._client:
                    return await work()
        except BaseException as error:
            ending = self._callback_error or error  # the deadline takes any TimeoutError for its own
        if isinstance(ending, MediaError):
            ending = self.outgoing(ending)
        elif self.may_be_charged:
            mark_as_paid(ending, self._details({}))
        raise ending  # outside the handler, so that it is chained to nothing that holds a secret

    def _tell(self, callback: Callable[[Any], object], news: object) -> None:
        try:
            returned = callback(self.redactor.value(news))
        except Exception as error:
            self._callback_error = error
            raise
        if inspect.iscoroutine(returned):
            returned.close()
            raise MediaError("invalid_argument", f"{self._verb}: {_NOT_AWAITED}")

    @contextmanager
    def _paying(self) -> Iterator[None]:
        """A start may be charged, unless it never arrived or was turned away."""
        deliveries, charged_before = self._client.deliveries, self.may_be_charged
        self.may_be_charged = True
        try:
            yield
        except MediaError as error:
            delivered = self._client.deliveries - deliveries
            if delivered == 0 or (delivered == 1 and _turned_away(error)):
                self.may_be_charged = charged_before
            raise

    def outgoing(self, error: MediaError) -> MediaError:
        """The error as the caller gets it."""
        # The HTTP library quotes what it could not parse, even a file.
        hide = self.quote if isinstance(error, TransportError) else self.redactor.text
        paths = ", ".join(file["path"] for file in self.way_back.get("files", ()))
        outgoing = MediaError(error.code, hide(error.message) + (f" (saved: {paths})" if paths else ""))
        outgoing.details = self._details(error.details)
        if "url" in outgoing.details:
            outgoing.details["url"] = _MAY_BE_SECRET.sub("", outgoing.details["url"])
        outgoing.may_be_charged = self.may_be_charged
        throttled = isinstance(error, HttpStatusError) and error.status == 429
        may_pass = (throttled or isinstance(error, TransportError)) and not is_lasting(error)
        outgoing.transient = may_pass and not self.may_be_charged
        return outgoing

    def _details(self, more: JsonObject) -> JsonObject:
        """Inline media is spared, since a short key turns up by chance in any long base64."""
        details = self.way_back | more
        return {key: each if key == "inline" else self.redactor.value(each) for key, each in details.items()}

    def quote(self, text: str) -> str:
        hidden = self.redactor.text(text[: 2 * caps.LARGE])[: caps.LARGE]  # the first cut may split a secret
        return shortened(without_media(hidden), self._max_quoted)

    async def read_body(self, response: httpx.Response) -> bytearray:
        body = await caps.whole_body(response, self._max_response_bytes, self._verb, "maxResponseBytes")
        self._largest_reply = max(self._largest_reply, len(body))
        if sniff(body[:SNIFF_BYTES]):  # if JSON was expected, `wire` still hands these bytes over
            response.extensions["media"] = body
        return body

    async def process(self, work: Callable[..., T], *args: Any) -> T:
        """Do work that grows with the size of a reply: in a thread, if a reply was large."""
        return await caps.off_the_loop(self._largest_reply, work, *args)

    async def _parse(self, text: str) -> Any:
        return await self.process(caps.parse, self._verb, text)

    async def _read_text(self, response: httpx.Response) -> str:
        return (await self.read_body(response)).decode("utf-8-sig", "replace")


def _turned_away(error: MediaError) -> bool:
    if isinstance(error, HttpStatusError):
        return 400 <= error.status < 500 and error.status != 408
    return isinstance(error, EnvelopeError)
