"""Which faults are temporary, and how long the provider asks us to wait."""

import ssl
from datetime import UTC
from email.utils import parsedate_to_datetime
from math import inf

import httpx

from ..core.call import Call
from ..core.errors import HttpStatusError, MediaError, NotJsonError, TransportError, chain_of
from ..core.http import Read, Request, T
from ..download.labels import CutShortError
from ..proxies import SettingsError

MIN_TRIES = 5
MAX_PAUSE_MS = 15_000
MAX_OUTAGE_MS = 90_000
PAUSES_FOR_SOMETHING_NEW_MS = (500, 1000, 2000)


def pause_after(call: Call, error: MediaError, faults: int) -> float | None:
    """A call's `retry`. `faults` counts those in a row."""
    interval_ms = call.timing.interval_ms
    pauses_ms = [max(interval_ms, min(interval_ms * 2**step, MAX_PAUSE_MS)) for step in range(faults)]
    if not is_temporary(error) or (faults >= MIN_TRIES and sum(pauses_ms[:-1]) >= MAX_OUTAGE_MS):
        return None
    return max(pauses_ms[-1], retry_after_ms(error, call.host.clock.unix_time()))


async def once_it_is_there(call: Call, request: Request, read: Read[T], max_tries: float = inf) -> T:
    """`call.ask`, for what may not be there yet: the provider says so, or not all its servers have it."""
    pauses_ms = list(PAUSES_FOR_SOMETHING_NEW_MS)
    while True:
        try:
            return await call.ask(request, read, max_tries)
        except MediaError as error:
            is_missing = isinstance(error, HttpStatusError) and error.status in (202, 204, 404)
            if error.is_pending:
                pause_ms = max(call.timing.interval_ms, retry_after_ms(error, call.host.clock.unix_time()))
            elif (is_missing or isinstance(error, CutShortError)) and pauses_ms and error.code != "refused":
                pause_ms = pauses_ms.pop(0)
            else:
                raise
        await call.wait(pause_ms)


def is_temporary(error: MediaError) -> bool:
    """Whether the same request may work in a moment."""
    if error.code == "refused" or error.is_pending:  # the body outranks the status
        return False
    if isinstance(error, HttpStatusError):
        return error.status in (408, 429) or error.status >= 500
    # By exact type, since the other subclasses of SSLError tell of a connection that broke or stalled.
    refusals = (ssl.SSLError, ssl.SSLCertVerificationError, SettingsError)
    if isinstance(cause := error.__cause__, httpx.ConnectError):
        return not any(type(each) in refusals for each in chain_of(cause))
    return isinstance(error, TransportError | NotJsonError) and not isinstance(cause, httpx.InvalidURL)


def retry_after_ms(error: MediaError, unix_time: float) -> float:
    if not isinstance(error, HttpStatusError):
        return 0
    wanted = error.headers.get("Retry-After", "")
    if wanted.isascii() and wanted.isdigit():
        return float(wanted) * 1000
    # From the provider's own Date, since its clock and ours may differ.
    until, now = _unix_time(wanted), _unix_time(error.headers.get("Date", "")) or unix_time
    return round((until - now) * 1000) if until else 0


def _unix_time(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
