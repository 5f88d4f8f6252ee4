"""Which faults pass, and how long the provider asks us to wait."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from math import inf

from ..core.call import Call
from ..core.errors import HttpStatusError, MediaError, NotJsonError, TransportError
from ..core.http import Read, Request, T
from ..download.labels import CutShortError
from ..safety.causes import is_lasting

MIN_TRIES = 5
MAX_TRIES_OF_A_FILE = 10
MAX_PAUSE_MS = 15_000
MAX_OUTAGE_MS = 90_000
PAUSES_FOR_SOMETHING_NEW_MS = (500, 1000, 2000)


def pause_after(call: Call, error: MediaError, faults: int, max_tries: float = inf) -> float | None:
    """A call's `retry`. `faults` counts those in a row."""
    interval_ms = call.timing.interval_ms
    pauses_ms = [max(interval_ms, min(interval_ms * 2**step, MAX_PAUSE_MS)) for step in range(faults)]
    has_lasted_too_long = faults >= MIN_TRIES and sum(pauses_ms[:-1]) >= MAX_OUTAGE_MS
    if not is_passing(error) or faults >= max_tries or has_lasted_too_long:
        return None
    return max(pauses_ms[-1], retry_after_ms(error, call.host.clock.unix_time()))


async def once_it_is_there(call: Call, request: Request, read: Read[T]) -> T:
    """A provider can name a job or a file a moment before all its servers have it."""
    for pause_ms in PAUSES_FOR_SOMETHING_NEW_MS:
        try:
            return await call.ask(request, read)
        except (HttpStatusError, CutShortError) as error:
            if isinstance(error, HttpStatusError) and error.status not in (202, 204, 404):
                raise
        await call.wait(pause_ms)
    return await call.ask(request, read)


def is_passing(error: MediaError) -> bool:
    if isinstance(error, HttpStatusError):
        return error.status in (408, 429) or error.status >= 500
    return isinstance(error, TransportError | NotJsonError) and not is_lasting(error)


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
