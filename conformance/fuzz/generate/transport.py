"""How a reply travels: its framing, its delays, its faults and the redirects before it."""

import json
from email.utils import formatdate

from mediaconform.fake_server.script import ORIGINS, Reply
from mediaconform.specs.capabilities import VIRTUAL_EPOCH

from ...casefile.case import JsonObject
from .picking import Picker
from .styles import Provider

REDIRECTS = (302, 307, 301, 303, 308)
PASSING_STATUSES = (503, 429, 408, 500, 502, 599, 501)
# fmt: off
_LOCATIONS = (
    "/moved", "{stranger}/there", "{cdn}/there", "{server}/back", "{stranger}/a/b?c=d", "{cdn}",
    "?only=query", "/a%2Fb%2f%7e?x=%2b+y#part", "{server}/a/b#part", "/to?u=/a/../b",
    "next", "../up?a=1", "./a/../b/", "../../../../top", "{server}/a//b",
)
NOT_JSON = (
    "", "no", " ", "NaN", '{"a":Infinity}', "[-Infinity]", "{} x", "{}{}", "{} // c", '{"a":1,}', "[1,]", "{'a':1}",
    "01", "1.", ".5", "+1", "1e", "-", '"a\nb"', '"a\tb"', '"\\x41"', '"\\u12"', '"a', "{", '{"a"}', "tru", "True",
    "\f{}", "{}\u00a0", "{}\x00", "\v1", "[1 2]", "{a:1}", "0x10", "nulll", "<html>", "{}]", "-01", '"\\\'"',
)
# fmt: on


def with_headers(reply: JsonObject, headers: dict[str, str | None]) -> JsonObject:
    return reply | {"headers": reply.get("headers", {}) | headers}


def text_reply(text: str) -> JsonObject:
    """As `body` where that sends the same text, since it is easier to read."""
    try:
        if (
            json.dumps(value := json.loads(text), ensure_ascii=False, separators=(",", ":"), allow_nan=False)
            == text
        ):
            return {"body": value} if text.count("[") < 40 else {"rawBody": text}
    except ValueError:
        pass
    return {"rawBody": text}


def carried(pick: Picker, text: str, cap: int | None) -> JsonObject:
    """A reply with this body, in any of the forms that must be read alike, or else near the cap."""
    if cap and len(text.encode()) < cap // 2 and pick.chance(0.4, "CAP-1"):
        sizes = (cap // 2, 2 * cap) if has_origin(text) else (cap, cap, cap + 1)
        text += " " * (pick.one(sizes) - len(text.encode()))
    reply = text_reply(text)
    if pick.has("safety") and pick.chance(0.15, "CAP-2"):
        reply = {"headers": {"Content-Encoding": "gzip"}, "bytes": {"gzip": text}}
    if framing := pick.mostly(None, 0.25, ("chunked", "close"), "RESP-4"):
        reply["framing"] = framing
    label = pick.mostly("", 0.15, ("text/html", "application/json; charset=iso-8859-1", None), "RESP-4")
    if label != "":
        reply = with_headers(reply, {"Content-Type": label})
    if pick.has("safety") and pick.chance(0.1, "AUTH-4"):
        reply = with_headers(reply, {"Set-Cookie": "session=1; Path=/"})
    return reply


def delayed(pick: Picker, main: Provider, reply: JsonObject, share: float = 0.15) -> JsonObject:
    if not pick.has("clock"):
        return reply
    step, limit = main.time("intervalMs"), main.time("timeoutMs")
    stalls = (1, 300, step, limit - step - 1, limit - step, limit - 1, limit, limit // 2, 31_000, 301_000)
    stall = pick.mostly(0, share, stalls, "TIME-1 TIME-3")
    return reply | {"stallMs": stall} if stall > 0 else reply


def dripped(pick: Picker, reply: JsonObject) -> JsonObject:
    """Only for a body that a port reads to its end.

    A reply moves the clock once at most. After a deadline, a second move would race with the port's leaving.
    """
    if not (pick.has("clock") and len(json.dumps(reply)) < 200 and pick.chance(0.1, "RESP-4 TIME-3")):
        return reply
    pause = 0 if "stallMs" in reply or has_origin(str(reply)) else pick.one((0, 400, 100_000, 600_000))
    piece = Reply(reply).size // 2 + 1 if pause else pick.one((3, 1))
    return reply | {"drip": {"bytes": piece, "everyMs": pause}}


def has_origin(text: str) -> bool:
    """Then its size on the wire is not known yet."""
    return any(f"{{{origin}}}" in text for origin in (*ORIGINS, "dir"))


HOPS_BEFORE_A_FAILURE = 9  # an eleventh redirect that is also malformed would have two right errors


def hops(pick: Picker, main: Provider, share: float) -> list[JsonObject]:
    def hop() -> JsonObject:
        name = pick.mostly("Location", 0.1, ("location",))
        reply = {"status": pick.one(REDIRECTS), "headers": {name: pick.one(_LOCATIONS, "REDIR-6")}}
        return delayed(pick, main, reply, 0.08)

    def chain() -> list[JsonObject]:
        replies = pick.some(0.5, 4, hop, least=1)
        length = pick.mostly(len(replies), 0.2, (10, 11, 6), "REDIR-5")
        return (replies * length)[:length]

    return pick.maybe(share, chain, "REDIR-1") or []


def broken(pick: Picker, *, cap: int = 64 * 2**20, may_be_silent: bool = True) -> JsonObject:
    """A connection that dies before the reply, or in the middle of a 200 that may promise the default `cap`."""
    cut: JsonObject = {"rawBody": '{"id":"j1"}    ', "afterBytes": 11, "fault": "close"}
    faults = [cut, cut | {"framing": "chunked"}, cut | {"afterBytes": 0}, cut | {"fault": "reset"}]
    if pick.has("safety"):
        faults += [{"headers": {"Content-Length": str(size)}, "rawBody": "{"} for size in (cap, cap + 1)]
        unfinished = {"hex": "1f8b0800000000000003abae0500"}
        faults += [
            {"headers": {"Content-Encoding": "gzip"}, "bytes": data}
            for data in ("not gzip at all", unfinished)
        ]
    return pick.one(faults + [{"fault": "close"}, {"fault": "reset"}] * 2 * may_be_silent)


def busy_server(pick: Picker) -> JsonObject:
    """A status that may pass, perhaps with a Retry-After."""
    reply: JsonObject = {"status": pick.one(PASSING_STATUSES), "rawBody": pick.one(("busy", "", "later"))}
    if not (pick.has("clock") and pick.chance(0.6)):
        return reply
    waits = [
        "2",
        "0",
        "1",
        "7",
        "010",
        "599",
        "600",
        "99999999999999999999",
        "1.5",
        "-3",
        "+9",
        "9s",
        "1e1",
        "0x10",
        "",
    ]
    if pick.has("recovery"):
        pick.about("RETRY-2 RETRY-3")
        dates = [formatdate(VIRTUAL_EPOCH + seconds, usegmt=True) for seconds in (30, 8, -60, 3)]
        waits += [*dates * 2, "2030-01-01T00:00:30Z"]
        if (date := pick.mostly("", 0.5, (None, dates[2], dates[3], "soon"))) != "":
            reply = with_headers(reply, {"Date": date})
    return with_headers(reply, {"Retry-After": pick.one(waits)})
