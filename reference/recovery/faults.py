"""Which faults pass, and how long the provider asks us to wait."""

from datetime import UTC
from email.utils import parsedate_to_datetime

from ..core.errors import HttpStatusError, MediaError, NotJsonError, TransportError
from ..core.host import Clock

MAX_IN_A_ROW = 5


def pause_after(clock: Clock, interval_ms: int, error: MediaError, faults_in_a_row: int) -> float | None:
    """A call's `retry`."""
    if faults_in_a_row >= MAX_IN_A_ROW or not is_passing(error):
        return None
    return max(interval_ms, retry_after_ms(error, clock.unix_time()))


def is_passing(error: MediaError) -> bool:
    if isinstance(error, HttpStatusError):
        return error.status in (408, 429) or error.status >= 500
    return isinstance(error, TransportError | NotJsonError)


def retry_after_ms(error: MediaError, unix_time: float) -> float:
    if not isinstance(error, HttpStatusError):
        return 0
    wanted = error.headers.get("Retry-After", "")
    if wanted.isascii() and wanted.isdigit():
        return float(wanted) * 1000
    # From the provider's own Date, since its clock and ours may differ.
    until = _unix_time(wanted)
    return round((until - (_unix_time(error.headers.get("Date", "")) or unix_time)) * 1000) if until else 0


def _unix_time(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
