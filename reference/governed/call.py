"""The one paid request of an invocation. It is never redirected or repeated, and only media is read from it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

import httpx

from ..binary import EXTENSIONS, sniff
from ..core.errors import MediaError, TransportError
from ..core.host import Host
from ..core.http import Request
from ..core.results import KINDS, MediaFile
from ..core.values import JsonObject
from ..download.writer import PendingFile
from ..safety.caps import capped_body
from ..wire.call import WireCall
from ..wire.templates import File, Files
from .outcomes import Failure
from .references import Reference
from .tools import REFERENCES, GovernedTool

CONNECT_SECONDS = 10
_SIGNATURE_BYTES = 12
_STATUS_REASONS = {400: "rejected", 422: "rejected", 401: "permission", 403: "permission"}


class GovernedCall(WireCall):
    def __init__(self, host: Host, tool: GovernedTool, arguments: JsonObject, pending: PendingFile) -> None:
        # The references are read last, so until then each stands as no bytes.
        unread = tool.by_parameter([b""] * len(arguments.get(REFERENCES, ())))
        super().__init__(host, tool.style, tool.verb, tool.verb_arguments(arguments) | unread, {})
        self.args |= dict.fromkeys(unread, "")  # a canonical file argument is one string, never a list
        self.tool = tool
        self.pending = pending
        self.timeout_ms = tool.rules["timeoutMs"]

    def value_of(self, name: str) -> Any:
        if name in self.sources:
            return Files(File(name, "", content) for content in self.sources[name])
        return super().value_of(name)

    def check_credentials(self) -> None:
        try:
            super().check_credentials()
        except MediaError:
            raise Failure("tool.media.permission") from None

    async def generate(
        self,
        read_references: Callable[[], Awaitable[Sequence[Reference]]],
        before_sending: Callable[[], Awaitable[None]],
        run_deadline_ms: float | None,
    ) -> None:
        """Fill the pending file, or raise Failure. A MediaError is the host's own fault, and nothing was sent."""

        async def work() -> None:
            if run_deadline_ms is not None:
                self.timeout_ms = min(self.timeout_ms, int(run_deadline_ms - self.host.clock.now_ms()))
            async with self.deadline():
                self._attach(await read_references())
                if self.host.clock.now_ms() >= self.deadline_ms:
                    raise TimeoutError
                await before_sending()
                await self.start()

        try:
            await self.perform(work)
        except MediaError as error:
            if error.code not in ("timeout", "transport", "too_large"):
                raise
            raise Failure(f"tool.media.{error.code}") from None

    def _attach(self, references: Sequence[Reference]) -> None:
        for name, share in self.tool.by_parameter(references).items():
            stems = [name, *(f"{name}-{number}" for number in range(2, len(share) + 1))]
            self.named[name] = Files(
                File(f"{stem}.{EXTENSIONS[media_type]}", media_type, content, self.params[name]["file"])
                for stem, (media_type, content) in zip(stems, share, strict=True)
            )

    def start_request(self) -> Request:
        return replace(super().start_request(), follows_redirects=False, before_hop=_limit_connecting)

    async def exchange(self, request: Request) -> Any:
        try:
            return await super().exchange(request)
        except TransportError as error:
            if isinstance(error.__context__, httpx.TimeoutException):
                raise TimeoutError from None
            raise

    async def take_body(self, response: httpx.Response) -> MediaFile:
        declared = self._check_head(response)
        pending = self.pending
        async for piece in capped_body(response, self.tool.rules["maxBytes"], self.verb):
            unchecked = pending.size < _SIGNATURE_BYTES
            pending.write(piece)
            if unchecked and pending.size >= _SIGNATURE_BYTES and not self._has_signature(pending.head):
                raise Failure("tool.media.invalid")
        if pending.size < _SIGNATURE_BYTES or declared not in (None, pending.size):
            raise Failure("tool.media.invalid")
        return {"type": KINDS[self.verb][0], "mimeType": self.tool.media_type}

    def _check_head(self, response: httpx.Response) -> int | None:
        """The declared length."""
        if response.status_code != 200:
            raise Failure(f"tool.media.{_STATUS_REASONS.get(response.status_code, 'upstream')}")
        headers = response.headers
        length = headers.get("Content-Length")
        if (
            headers.get("Content-Type", "").partition(";")[0].strip().lower() != self.tool.media_type
            or headers.get("Content-Encoding", "identity").lower() != "identity"
            or not (length is None or (length.isdecimal() and int(length) > 0))
        ):
            raise Failure("tool.media.invalid")
        return None if length is None else int(length)

    def _has_signature(self, head: bytes) -> bool:
        if self.verb == "video":  # any brand will do, where the sniffer knows only some
            return head[4:8] == b"ftyp" and int.from_bytes(head[:4], "big") >= _SIGNATURE_BYTES
        return (info := sniff(head)) is not None and info.mime_type == self.tool.media_type


async def _limit_connecting(request: httpx.Request) -> None:
    request.extensions["timeout"] = {"connect": CONNECT_SECONDS}
