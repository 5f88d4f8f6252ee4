"""Decides which reply a request gets, and keeps the journal. No I/O."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

from . import content

ORIGINS = ("server", "cdn", "stranger")
_SHOWN_BYTES = 2048
_KEPT_WHOLE_BYTES = 64 * 1024
_COMPACT_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


class Reply:
    """One entry of a script. The keys are in specs/case-format.md."""

    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.status = int(entry.get("status", 200))
        self.headers: Mapping[str, str | None] = entry.get("headers", {})
        self.interim: int | None = entry.get("interim")
        self.stall_ms: int = entry.get("stallMs", 0)
        self.drip: Mapping[str, int] | None = entry.get("drip")
        self.endless: bool = entry.get("endless", False)
        self.fault: str | None = entry.get("fault")
        self.after_bytes: int | None = entry.get("afterBytes")
        self.framing: str = entry.get("framing", "chunked" if self.endless else "length")
        self.content: content.Content = entry.get("rawBody", entry.get("bytes", b""))
        self.content_type = "text/plain; charset=utf-8" if "rawBody" in entry else "application/octet-stream"
        if "body" in entry:
            text = _COMPACT_JSON.encode(entry["body"])
            self.content, self.content_type = text.encode(errors="backslashreplace"), "application/json"
        self.size = len(self.content) if isinstance(self.content, bytes) else content.size(self.content)
        if self.size <= _KEPT_WHOLE_BYTES and not isinstance(self.content, bytes):
            self.content = content.whole(self.content)

    @property
    def dies_unanswered(self) -> bool:
        return self.fault in ("close", "reset") and self.after_bytes is None

    def describe(self) -> str:
        if self.fault and self.after_bytes is None:
            answer = f"no reply: {self.fault}"
        else:
            answer = str(self.status) + (
                f", {self.fault} after {self.after_bytes} bytes" if self.fault else ""
            )
        drip = self.drip and f", {self.drip['bytes']} bytes every {self.drip['everyMs']} ms"
        stall = f"stall {self.stall_ms} ms, then " if self.stall_ms else ""
        return stall + answer + (drip or "") + (", endless" if self.endless else "")


@dataclass(slots=True)
class Exchange:
    """A request exactly as it arrived, and what it was given."""

    at_ms: float
    origin: str
    method: str
    target: str
    raw_headers: Sequence[tuple[bytes, bytes]] = ()
    body: bytes = b""
    reply: Reply | None = None
    malformed: str | None = None  # why it is not HTTP; `body` then has its raw bytes
    resend: bool = False  # a library's own second try of a GET whose connection died
    overlapped: bool = False  # it came while another was being answered
    listener: str = ""  # a name for the socket that it came by, where that is not the origin's
    spool: IO[bytes] | None = None  # a large body, whole. `body` then has only its start
    body_size: int = 0
    connected_ms: float | None = None  # when its connection came, if that is new. A handshake may take long
    answered: bool = False  # the client stayed until the reply was sent

    @property
    def headers(self) -> list[tuple[str, str]]:
        return [(name.decode("latin-1"), value.decode(errors="replace")) for name, value in self.raw_headers]

    def header_values(self, name: str) -> list[str]:
        wanted = name.lower().encode()
        return [value.decode(errors="replace") for key, value in self.raw_headers if key.lower() == wanted]

    def to_json(self) -> dict[str, Any]:
        """For people: long bodies are cut, and binary ones only counted."""
        shown: dict[str, Any] = {
            "atMs": round(self.at_ms, 1),
            "origin": self.origin,
            "method": self.method,
            "path": self.target,
            "headers": [list(header) for header in self.headers],
            "body": _preview(self.body, self.body_size or len(self.body)),
            "reply": self.reply.describe() if self.reply else "400" if self.malformed else "none",
        }
        if self.reply:
            start = next((piece for piece in content.pieces(self.reply.content) if piece), b"")
            shown["replyHeaders"] = [[name, value] for name, value in self.reply.headers.items() if value]
            shown["replyBody"] = _preview(start, self.reply.size)
        if self.malformed:
            shown["malformed"] = self.malformed
        if self.resend:
            shown["resend"] = True
        return shown


def _preview(start: bytes, size: int) -> str:
    shown = start[:_SHOWN_BYTES]
    text = shown.decode(errors="replace").partition("\0")[0]
    if text.count("\ufffd") > 1 and not text.startswith("--"):
        text = ""
    return text + (f"… ({size} bytes)" if len(text.encode()) != size else "")


class _Queue:
    """Replies in order. The last one repeats."""

    def __init__(self, entries: Sequence[Mapping[str, Any]]) -> None:
        self._entries = entries
        self._current = _NO_REPLY
        self._taken = 0

    def take(self) -> Reply:
        if self._taken < len(self._entries):
            self._current = Reply(self._entries[self._taken])
            self._taken += 1
        return self._current


def wildcard(pattern: str) -> re.Pattern[str]:
    """The case format's patterns: `*` matches any text, and every other character only itself."""
    first, *rest = map(re.escape, pattern.split("*"))
    # Each middle piece is taken at its first place, for good: trying others gains nothing, and can take for ever.
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(f"{first}{middle}.*{rest[-1]}" if rest else first, re.DOTALL)


class Route:
    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.entry = entry
        self.hits = 0
        self._origin = entry.get("origin", "server")
        self._method = entry.get("method")
        self._target = wildcard(entry["path"])
        self._replies = _Queue(entry["replies"])

    def matches(self, request: Exchange) -> bool:
        return (
            request.origin == self._origin
            and self._method in (None, request.method)
            and self._target.fullmatch(request.target) is not None
        )

    def answer(self, request: Exchange) -> Reply:
        self.hits += 1
        if request.at_ms >= self.entry.get("expiresAtMs", float("inf")):
            return _EXPIRED
        required = self.entry.get("requireHeaders", {})
        if any(request.header_values(name) != [value] for name, value in required.items()):
            return _DENIED
        return self._replies.take()


class Replay:
    """One playing of a script and its routes."""

    def __init__(self, playbook: Mapping[str, Any], *, virtual_time: bool) -> None:
        self.journal: list[Exchange] = []
        self.routes = [Route(entry) for entry in playbook.get("routes", ())]
        self._script = _Queue(playbook.get("script", ()))
        self._virtual_time = virtual_time
        self._dead_gets: dict[tuple[str, str], Exchange] = {}

    def answer(self, request: Exchange) -> Reply:
        """The reply for a request that is already in the journal."""
        address = request.origin, request.target
        dead = self._dead_gets.pop(address, None) if request.method == "GET" else None
        if dead and dead.reply and (dead.at_ms == request.at_ms or not self._virtual_time):
            request.resend = True
            request.reply = Reply({"fault": dead.reply.fault})
            return request.reply
        request.reply = self._next_reply(request)
        if request.reply.dies_unanswered and request.method == "GET":
            self._dead_gets[address] = request
        return request.reply

    def _next_reply(self, request: Exchange) -> Reply:
        for route in self.routes:
            if route.matches(request):
                return route.answer(request)
        return self._script.take()


_NO_REPLY = Reply({"status": 404, "rawBody": "the script has no reply for this request"})
_EXPIRED = Reply({"status": 403, "rawBody": "this URL has expired"})
_DENIED = Reply({"status": 403, "rawBody": "a required header is missing or wrong"})
