"""The one paid request of an invocation. It is never redirected or repeated, and only media is read from it."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

import httpx

from ..binary import EXTENSIONS, SNIFF_BYTES, sniff
from ..binary.endings import is_cut_short
from ..binary.formats import file_type_box_size
from ..core.errors import MediaError
from ..core.host import Host
from ..core.http import Request
from ..download.writer import PendingFile, pending_file
from ..proxies import ProxyChooser
from ..safety.caps import capped_body, off_the_loop
from ..session import Session
from ..wire.start import StartPlan
from .outcomes import Failure
from .records import Artifact, Caller, Invocation
from .references import read_references
from .store import Store
from .tools import GovernedTool

CONNECT_SECONDS = 10
_SIGNATURE_BYTES = 12
_STATUS_REASONS = {400: "rejected", 422: "rejected", 401: "permission", 403: "permission"}


@dataclass(frozen=True)
class PaidCall:
    host: Host
    store: Store
    tool: GovernedTool
    caller: Caller
    invocation: Invocation

    async def make(self) -> Artifact:
        """The artifact, with its file on the disk. A Failure ends the invocation; a MediaError is the host's fault."""
        id, media_type, caller = self.invocation.id, self.tool.media_type, self.caller
        name = f"generated-{id}.{EXTENSIONS[media_type]}"
        draft = Artifact(id, caller.conversation.key, caller.run, "model_output", name, media_type)
        with pending_file(self.store.folder_of(id)) as pending:
            await self._generate(pending)
            return await self.store.seal(pending, replace(draft, attached=True))

    async def _generate(self, pending: PendingFile) -> None:
        timeout_ms = self.tool.timeout_ms
        if self.caller.deadline_ms is not None:
            timeout_ms = min(timeout_ms, int(self.caller.deadline_ms - self.host.clock.now_ms()))
        host = replace(self.host, transport=self.host.transport or partial(ProxyChooser, use_proxies=False))
        session = Session(host, self.tool.service, {"timeout_ms": timeout_ms})
        try:
            session.check_credentials()
        except MediaError:
            raise Failure("tool.media.permission") from None
        try:
            await session.run(partial(self._send, session, pending))
        except MediaError as error:
            if error.code not in ("timeout", "transport", "too_large"):
                raise
            raise Failure(f"tool.media.{error.code}") from None

    async def _send(self, session: Session, pending: PendingFile) -> None:
        call, tool = session.call, self.tool
        plan = StartPlan(tool.entry, tool.verb_arguments(self.invocation.arguments), {}, variant=None)
        async with call.deadline(call.timing.timeout_ms):
            references = await read_references(self.host, self.store, tool, self.caller, self.invocation)
            request = plan.request(session.api, tool.input_files(references))
            if self.host.clock.now_ms() >= call.deadline_ms:
                raise TimeoutError
            await self._mark_sent()
            try:
                await call.pay(_as_one_hop(request), partial(_read_media, tool, pending))
            except MediaError as error:
                raise TimeoutError if isinstance(error.__cause__, httpx.TimeoutException) else error from None

    async def _mark_sent(self) -> None:
        await asyncio.sleep(0)  # a cancelled call ends here, while it can still be taken up again
        # The turn rules out a second sender, unless the file system does not keep locks.
        if not await self.store.journal.move(self.invocation.id, "approved", "sent"):
            raise MediaError("save_failed", "another process sent this call. Keep the store on a local disk")
        self.host.on_event(self.invocation.event("tool.call.started"))


def _as_one_hop(request: Request) -> Request:
    async def limit_connecting(hop: httpx.Request) -> None:
        hop.extensions["timeout"] = {"connect": CONNECT_SECONDS}

    return replace(request, follows_redirects=False, before_hop=limit_connecting)


async def _read_media(tool: GovernedTool, pending: PendingFile, response: httpx.Response) -> None:
    declared, head = _declared_length(tool, response), b""
    async for piece in capped_body(response, tool.max_bytes, tool.verb):
        pending.write(piece)
        if len(head) < _SIGNATURE_BYTES:
            head += piece[:SNIFF_BYTES]
            if len(head) >= _SIGNATURE_BYTES and not _has_signature(tool, head):
                raise Failure("tool.media.invalid")
    if pending.size < _SIGNATURE_BYTES or declared not in (None, pending.size):
        raise Failure("tool.media.invalid")
    if await off_the_loop(pending.size, is_cut_short, pending.file, tool.media_type):
        raise Failure("tool.media.invalid")


def _declared_length(tool: GovernedTool, response: httpx.Response) -> int | None:
    """Raises unless the status and the headers promise this tool's media."""
    if response.status_code != 200:
        raise Failure(f"tool.media.{_STATUS_REASONS.get(response.status_code, 'upstream')}")
    headers = response.headers
    length = headers.get("Content-Length")
    if (
        headers.get("Content-Type", "").partition(";")[0].strip().lower() != tool.media_type
        or headers.get("Content-Encoding", "identity").lower() != "identity"
        or not (length is None or (length.isdecimal() and int(length) > 0))
    ):
        raise Failure("tool.media.invalid")
    return None if length is None else int(length)


def _has_signature(tool: GovernedTool, head: bytes) -> bool:
    if tool.verb == "video":  # any brand will do, where `sniff` knows only some
        return (file_type_box_size(head) or 0) >= _SIGNATURE_BYTES
    return (info := sniff(head)) is not None and info.mime_type == tool.media_type
