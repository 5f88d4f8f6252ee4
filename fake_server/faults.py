"""The one table of faults: all that can go wrong with a reply, and what each means. Every sweep is made from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .script import Reply

Entry = Mapping[str, Any]  # a reply, as a case writes it
Kind = Literal["status", "connection", "body", "stall", "redirect", "job"]
# What became of a start that met the fault. After `unknown`, the provider's file may know more.
Fate = Literal["refused", "moved", "unknown", "accepted"]

FOR_EVER_MS = 86_400_000
_OF_A_GATEWAY = (502, 504, 524)  # it has passed the request on, and lost the reply


@dataclass(frozen=True)
class Moment:
    """What a fault has to work with."""

    good: Entry  # the reply that was due
    error_body: Any  # the JSON that this provider sends with the fault's status
    elsewhere: str  # the same URL on another origin


@dataclass(frozen=True)
class Fault:
    name: str
    kind: Kind
    words: str  # completes "the request met …"
    spoil: Callable[[Moment], Entry] = lambda moment: moment.good
    start: Fate = "accepted"
    temporary: bool = True  # asking again may well work
    keeps_reply: bool = False  # the reply that was due still arrives whole
    status: int | None = None  # of the kind `status`
    shows: str | None = None  # a state that the job is shown in, in place of its true one
    only_at: str | None = None  # a step


def is_refusal(status: int) -> bool:
    """A 408 or a 5xx proves nothing: the job may be running."""
    return 400 <= status < 500 and status != 408


def own_status(status: int, *, retry_after: bool = False) -> Fault:
    """An error of the provider's own."""
    name, words, headers = str(status), f"HTTP {status}", {}
    if retry_after:
        name, words, headers = f"{name}_retry_after", f"{words} with Retry-After", {"Retry-After": "1"}
    return Fault(
        name,
        "status",
        words,
        lambda moment: {"status": status, "headers": headers, "body": moment.error_body},
        start="refused" if is_refusal(status) else "unknown",
        temporary=status in (408, 429) or status >= 500,
        status=status,
    )


def showing(state: str) -> Fault:
    return Fault(state, "body", f"the state {state}", keeps_reply=True, shows=state)


def held_up(ms: int) -> Fault:
    words = f"a reply that took {ms / 1000:g} s"
    return Fault("slow", "stall", words, lambda moment: {**moment.good, "stallMs": ms}, keeps_reply=True)


def _gateway(status: int) -> Fault:
    reply = {"status": status, "rawBody": f"error code: {status}"}
    return Fault(str(status), "status", f"a gateway's HTTP {status}", lambda moment: reply, status=status)


def _redirect(name: str, words: str, status: int, location: Callable[[Moment], str]) -> Fault:
    return Fault(
        name,
        "redirect",
        words,
        lambda moment: {"status": status, "headers": {"Location": location(moment)}},
        start="accepted" if status == 303 else "moved",  # a 303 says that the request was carried out
        temporary=False,
    )


def _elsewhere(status: int) -> Fault:
    words = f"HTTP {status} to another origin"
    return _redirect(f"{status}_elsewhere", words, status, lambda moment: moment.elsewhere)


def _accepted_elsewhere(moment: Moment) -> Entry:
    headers = {**moment.good.get("headers", {}), "Location": moment.elsewhere}
    return {**moment.good, "status": 202, "headers": headers}


def _instead(name: str, kind: Kind, words: str, reply: Entry) -> Fault:
    return Fault(name, kind, words, lambda moment: reply)


def _stall(name: str, words: str, change: Entry) -> Fault:
    return Fault(name, "stall", words, lambda moment: {**moment.good, **change})


def _cut(name: str, words: str, change: Entry) -> Fault:
    def spoil(moment: Moment) -> Entry:
        return {**moment.good, **change, "afterBytes": Reply(moment.good).size * 3 // 4}

    return Fault(name, "connection", words, spoil)


def _first_part(moment: Moment) -> Entry:
    size = Reply(moment.good).size
    headers = {"Content-Length": str(size // 2), "Content-Range": f"bytes 0-{size // 2 - 1}/{size}"}
    return {**moment.good, "status": 206, "headers": headers, "afterBytes": size // 2, "fault": "close"}


_HTML = {"Content-Type": "text/html"}
_JSON = {"Content-Type": "application/json"}
_PAGE = {"headers": _HTML, "rawBody": "<!DOCTYPE html><html><body>Please try again later.</body></html>"}
_PAUSE_IN_BODY = {"drip": {"bytes": 1, "everyMs": FOR_EVER_MS}, "afterBytes": 2, "fault": "hang"}
_TRICKLE = {"rawBody": " ", "drip": {"bytes": 1, "everyMs": 100}, "endless": True}

FAULTS: Mapping[str, Fault] = {
    fault.name: fault
    for fault in (
        *map(own_status, (300, 304, 400, 401, 402, 403, 404, 408, 409, 410, 413, 422, 425, 429)),
        *map(own_status, (500, 501, 503, 520, 529)),
        own_status(429, retry_after=True),
        own_status(503, retry_after=True),
        *map(_gateway, _OF_A_GATEWAY),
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
        _instead("null", "body", "HTTP 200 with the body null", {"body": None}),
        _instead("202", "body", "HTTP 202 with no news", {"status": 202, "body": {"message": "wait"}}),
        _instead("204", "body", "HTTP 204", {"status": 204}),
        Fault("206", "body", "HTTP 206 with half of the body", _first_part),
        _stall("stall", "a reply that never starts", {"stallMs": FOR_EVER_MS, "fault": "hang"}),
        _stall("stall_in_body", "a body that stops and never ends", _PAUSE_IN_BODY),
        _instead("trickle", "stall", "a body that trickles for ever", _TRICKLE),
        *map(_elsewhere, (301, 302, 303, 307, 308)),
        _redirect(
            "307_no_scheme",
            "HTTP 307 to //another.origin",
            307,
            lambda moment: moment.elsewhere.partition(":")[2],
        ),
        _redirect("307_to_itself", "a redirect to the same path", 307, lambda moment: "?again"),
        Fault(
            "202_elsewhere",
            "redirect",
            "HTTP 202 with a Location on another origin",
            _accepted_elsewhere,
            temporary=False,
            keeps_reply=True,
        ),
        Fault(
            "unknown_status",
            "body",
            "a status that no client knows",
            keeps_reply=True,
            shows="unknown",
            only_at="poll",
        ),
        Fault("expired", "body", "a URL that has expired until the job is asked again", only_at="download"),
    )
}
