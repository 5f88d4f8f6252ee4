"""Tells the faults that will stay, although others of their kind pass."""

import re
import ssl
from collections.abc import Iterator

import httpx

from ..core.errors import HttpStatusError, MediaError
from ..proxies import SettingsError

_NO_CREDIT = re.compile(
    r"insufficient.(quota|credit|balance|funds)|quota_exceeded|billing_(hard_limit|not_active)"
    r"|spending limit|credits are depleted|credit balance|out of credit|per.?day|daily (quota|limit)",
    re.IGNORECASE,
)


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_lasting(error: MediaError) -> bool:
    if isinstance(error, HttpStatusError):
        return bool(_NO_CREDIT.search(error.body, 0, 4096))
    # By exact type, since the other subclasses of SSLError tell of a connection that broke or stalled.
    refusals = (ssl.SSLError, ssl.SSLCertVerificationError, SettingsError)
    if isinstance(error.__cause__, httpx.ConnectError):
        return any(type(cause) in refusals for cause in chain_of(error.__cause__))
    return isinstance(error.__cause__, httpx.InvalidURL)
