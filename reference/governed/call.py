"""The one paid request of an invocation. It is never redirected or repeated, and only media is read from it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

import httpx

from ..binary import file_type_box_size, is_cut_short, sniff
from ..core.call import Call
from ..core.errors import MediaError, TransportError
from ..core.host import Host
from ..core.http import Request
from ..core.style import Timing
from ..core.values import JsonObject
from ..download.writer import PendingFile
from ..proxies import ProxyChooser
from ..safety.call import Safety
from ..safety.caps import capped_body, off_the_loop
from ..wire.start import StartPlan
from .outcomes import Failure
from .tools import GovernedTool, Reference

CONNECT_SECONDS = 10
_SIGNATURE_BYTES = 12
_STATUS_REASONS = {400: "rejected", 422: "rejected", 401: "permission", 403: "permission"}


async def generate(
    host: Host,
    tool: GovernedTool,
    arguments: JsonObject,
    pending: PendingFile,
    read_references: Callable[[], Awaitable[Sequence[Reference]]],
    before_sending: Callable[[], Awaitable[None]],
    run_deadline_ms: float | None,
) -> None:
    """Fill the pending file, or raise Failure. A MediaError is the host's own fault, and nothing was sent."""
    plan = StartPlan(tool.entry, tool.verb_arguments(arguments), options={})
    timeout_ms = tool.timeout_ms
    if run_deadline_ms is not None:
        timeout_ms = min(timeout_ms, int(run_deadline_ms - host.clock.now_ms()))
    host = replace(host, transport=host.transport or partial(ProxyChooser, use_proxies=False))
    safety = Safety(host, tool.verb, tool.style.api, tool.style.auth, Timing(timeout_ms=timeout_ms))
    try:
        safety.check_credentials()
    except MediaError:
        raise Failure("tool.media.permission") from None

    async def work() -> None:
        async with safety.call.deadline(timeout_ms):
            request = plan.request(tool.style.api, tool.input_files(await read_references()))
            if host.clock.now_ms() >= safety.call.deadline_ms:
                raise TimeoutError
            await before_sending()
            await _send(safety.call, request, tool, pending)

    try:
        await safety.run(work)
    except MediaError as error:
        if error.code not in ("timeout", "transport", "too_large"):
            raise
        raise Failure(f"tool.media.{error.code}") from None


async def _send(call: Call, request: Request, tool: GovernedTool, pending: PendingFile) -> None:
    async def limit_connecting(hop: httpx.Request) -> None:
        hop.extensions["timeout"] = {"connect": CONNECT_SECONDS}

    request = replace(request, follows_redirects=False, before_hop=limit_connecting)
    try:
        await call.pay(request, partial(_read_media, tool, pending))
    except TransportError as error:
        if isinstance(error.__cause__, httpx.TimeoutException):
            raise TimeoutError from None
        raise


async def _read_media(tool: GovernedTool, pending: PendingFile, response: httpx.Response) -> None:
    declared = _declared_length(tool, response)
    async for piece in capped_body(response, tool.max_bytes, tool.verb):
        unchecked = pending.size < _SIGNATURE_BYTES
        pending.write(piece)
        if unchecked and pending.size >= _SIGNATURE_BYTES and not _has_signature(tool, pending.head):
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
