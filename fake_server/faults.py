"""The catalogue of faults: all that can go wrong with any one HTTP reply. Every sweep is made from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .script import Reply

Entry = Mapping[str, Any]  # a reply, as a case writes it
Kind = Literal["status", "connection", "body", "stall", "redirect"]

FOR_EVER_MS = 86_400_000


@dataclass(frozen=True)
class Moment:
    """What a fault has to work with."""

    good: Entry  # the reply that was due
    error_body: Any  # the JSON that this provider sends with an error status
    elsewhere: str  # the same URL on another origin


@dataclass(frozen=True)
class Fault:
    name: str
    kind: Kind
    words: str  # completes "the request met …"
    passing: bool  # asking again may well work
    spoil: Callable[[Moment], Entry]
    status: int | None = None  # of the kinds `status` and `redirect`

    @property
    def turns_away(self) -> bool:
        """True if a start that meets it was certainly not accepted."""
        return self.status is not None and is_refusal(self.status)


def is_refusal(status: int) -> bool:
    """A 408 or a 5xx proves nothing: a gateway may give it while the job runs."""
    return 400 <= status < 500 and status != 408


def is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _status(status: int, retry_after: str = "") -> Fault:
    name, words, headers = str(status), f"HTTP {status}", {}
    if retry_after:
        name, words, headers = (
            f"{name}_retry_after",
            f"{words} with Retry-After",
            {"Retry-After": retry_after},
        )

    def spoil(moment: Moment) -> Entry:
        return {"status": status, "headers": headers, "body": moment.error_body}

    return Fault(name, "status", words, is_passing(status), spoil, status)


def _redirect(status: int) -> Fault:
    def spoil(moment: Moment) -> Entry:
        return {"status": status, "headers": {"Location": moment.elsewhere}}

    words = f"HTTP {status} to another origin"
    return Fault(f"{status}_elsewhere", "redirect", words, False, spoil, status)


def _without_scheme(moment: Moment) -> Entry:
    return {"status": 307, "headers": {"Location": moment.elsewhere.partition(":")[2]}}


def _accepted_elsewhere(moment: Moment) -> Entry:
    headers = {**moment.good.get("headers", {}), "Location": moment.elsewhere}
    return {**moment.good, "status": 202, "headers": headers}


def _instead(name: str, kind: Kind, words: str, reply: Entry, *, passing: bool = True) -> Fault:
    return Fault(name, kind, words, passing, lambda moment: reply)


def _changed(name: str, kind: Kind, words: str, change: Entry) -> Fault:
    return Fault(name, kind, words, kind != "stall", lambda moment: {**moment.good, **change})


def _cut(name: str, words: str, change: Entry) -> Fault:
    def spoil(moment: Moment) -> Entry:
        return {**moment.good, **change, "afterBytes": Reply(moment.good).size * 3 // 4}

    return Fault(name, "connection", words, True, spoil)


def _first_part(moment: Moment) -> Entry:
    size = Reply(moment.good).size
    headers = {"Content-Length": str(size // 2), "Content-Range": f"bytes 0-{size // 2 - 1}/{size}"}
    return {**moment.good, "status": 206, "headers": headers, "afterBytes": size // 2, "fault": "close"}


_HTML = {"Content-Type": "text/html"}
_JSON = {"Content-Type": "application/json"}
_PAGE = {"headers": _HTML, "rawBody": "<!DOCTYPE html><html><body>Please try again later.</body></html>"}
_PAUSE_IN_BODY = {"drip": {"bytes": 1, "everyMs": FOR_EVER_MS}, "afterBytes": 2, "fault": "hang"}
_TRICKLE = {"rawBody": " ", "drip": {"bytes": 1, "everyMs": 100}, "endless": True}
_TO_ITSELF = {"status": 307, "headers": {"Location": "?again"}}

FAULTS: Mapping[str, Fault] = {
    fault.name: fault
    for fault in (
        *map(_status, (300, 304, 400, 401, 402, 403, 404, 408, 409, 410, 413, 422, 425, 429)),
        *map(_status, (500, 501, 502, 503, 504, 520, 524, 529)),
        _status(429, retry_after="1"),
        _status(503, retry_after="1"),
        _instead("502_page", "body", "HTTP 502 with a web page", {"status": 502, **_PAGE}),
        _instead("close", "connection", "a connection that closed with no reply", {"fault": "close"}),
        _instead("reset", "connection", "a connection that was reset", {"fault": "reset"}),
        _cut("cut", "a body that ended before its length", {"fault": "close"}),
        _cut(
            "cut_chunked", "a body that ended before its last chunk", {"fault": "close", "framing": "chunked"}
        ),
        _cut("cut_by_reset", "a reset in the middle of the body", {"fault": "reset"}),
        _instead("page", "body", "HTTP 200 with a web page", _PAGE),
        _instead("empty", "body", "HTTP 200 with no body", {"headers": _JSON, "rawBody": ""}),
        _instead(
            "half_json", "body", "HTTP 200 with half of its JSON", {"headers": _JSON, "rawBody": '{"id":"'}
        ),
        _instead("null", "body", "HTTP 200 with the body null", {"body": None}, passing=False),
        _instead(
            "202",
            "body",
            "HTTP 202 with no news",
            {"status": 202, "body": {"message": "wait"}},
            passing=False,
        ),
        _instead("204", "body", "HTTP 204", {"status": 204}),
        Fault("206", "body", "HTTP 206 with half of the body", True, _first_part),
        _changed("stall", "stall", "a reply that never starts", {"stallMs": FOR_EVER_MS, "fault": "hang"}),
        _changed("stall_in_body", "stall", "a body that stops and never ends", _PAUSE_IN_BODY),
        _instead("trickle", "stall", "a body that trickles for ever", _TRICKLE, passing=False),
        *map(_redirect, (301, 302, 303, 307, 308)),
        Fault("307_no_scheme", "redirect", "HTTP 307 to //another.origin", False, _without_scheme, 307),
        Fault(
            "202_elsewhere",
            "redirect",
            "HTTP 202 with a Location on another origin",
            False,
            _accepted_elsewhere,
        ),
        _instead("307_to_itself", "redirect", "a redirect to the same path", _TO_ITSELF, passing=False),
    )
}
