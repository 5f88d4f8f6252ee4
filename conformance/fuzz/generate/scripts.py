"""What the provider says in one call, reply by reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...casefile.case import JsonObject
from . import texts, transport, values
from .picking import Picker
from .styles import SHORT_KEY, Provider
from .values import ABSENT, Spelled

# Ends a call that outlives its script, in a way that every capability pins.
LAST_REPLY = {"status": 404, "rawBody": "end"}
# fmt: off
IDS = (
    "j1", "a b/é!*", "a'()~-._", "%41%2F%", "a?b#c&d=e+f", "$&$1$$", "{id}", "😀", "...", " ", "a\\b", "0", "a\nb\x00",
    ":@,;[]", ".a", "../a", "null", "^`|<>\"", " j1 ", "Aa1" * 340, "a;base64,b",
)
NO_IDS = ("", ".", "..", 1.5, ABSENT, *values.NO_TEXT)
_FINAL_STATUSES = (400, 401, 402, 403, 404, 409, 410, 422, 499, 300, 304, 305, 306, 399, 301, 302, 303, 307, 308)
_EXTENSIONS = (
    "png", "jpg", "jpeg", "webp", "gif", "mp4", "webm", "mov", "m4a", "mp3", "wav", "ogg", "flac", "JPG", "WebM", "svg",
    "constructor", "__proto__", "aac", "avif", "jpgx", "",
)
_URLS = (
    "{cdn}/a.%s", "{cdn}/a.gif.%s", "{cdn}/a.%s?b=c.gif", "{cdn}/a.%s#b.gif", "{cdn}/a?b=/c.%s", "{cdn}/a#/b.%s",
    "{cdn}/a.%s/", "{cdn}/a.%s/b", "{cdn}/a.%s;b", "{cdn}/a;b.%s", "{cdn}/a%%2E%s", "{cdn}/a.%s%%20",
    "{cdn}/a%%2Fb%%3F.%s", "{cdn}?a.%s", "{cdn}/%s", "{cdn}/é.%s#a?b", "{server}/b/../A.%s?", "http://[::1/a.%s",
)
_DATA_URIS = ("data:a/KEY;base64,KEYA", "data:a/b,KEY", "data:a/b;base64,KEY!", "data:a/b;base64,+/KEYAA=")
# fmt: on


@dataclass(frozen=True)
class Speaker:
    pick: Picker
    main: Provider
    secrets: Sequence[str]  # that may be echoed
    cap: int | None
    calm: float  # under 1, the call more often gets to its end

    def start(self, output: Callable[[], Any]) -> list[JsonObject]:
        pick, entry = self.pick, self.main.entry
        hops = transport.hops(pick, self.main, 0.25 * self.calm)
        if failure := pick.maybe(0.2 * self.calm, lambda: self.failure(is_start=True)):
            return [*hops[: transport.HOPS_BEFORE_A_FAILURE], failure]
        if entry["mode"] == "sync":
            return [*hops, self.says({entry["resultPath"]: output()})]
        fields = {entry["idPath"]: pick.part(self._job_id)}
        if pick.chance(0.1, "POLL-2"):
            fields |= {
                self.main.poll["statusPath"]: pick.one(("ok", "error")),
                entry["resultPath"]: "{cdn}/early",
            }
        return [*hops, self.says(fields)]

    def rounds(self) -> list[list[JsonObject]]:
        """Polls that leave the job running."""
        return self.pick.some(0.5 * self.calm, 4, lambda: self._poll(self._running), "POLL-6")

    def ending(self, output: Callable[[], Any]) -> list[JsonObject]:
        pick, poll = self.pick, self.main.poll

        def reply() -> JsonObject:
            if failure := pick.maybe(0.12 * self.calm, lambda: self.failure(is_start=False)):
                return failure
            has_failed = "failed" in poll and pick.chance(0.3 * self.calm, "POLL-5")
            fields = {
                poll["statusPath"]: self._status(poll["failed"] if has_failed else poll.get("done", ["ok"]))
            }
            if has_failed:
                fields[poll.get("errorPath") or f"{self.main.wrapper}why"] = pick.part(self._explanation)
            if pick.chance(0.1, "ID-5"):
                fields[self.main.entry["idPath"] or f"{self.main.wrapper}id"] = "j2"
            return self.says(fields | {self.main.entry["resultPath"]: output()})

        return self._poll(reply)

    def output(self) -> Any:
        pick = self.pick
        if self.main.entry["kind"] == "text":
            if pick.chance(0.5, "RESULT-3 JSON-2"):
                return pick.one((*values.NUMBERS, ABSENT, *values.NO_TEXT))
            return texts.prose(pick, self.secrets, may_be_cut=True)
        return self._files(2)

    def failure(self, *, is_start: bool) -> JsonObject:
        """A reply that ends the call. A poll's temporary faults are not among these."""
        pick = self.pick
        kinds = ["status", "status", *["not json", "broken"] * is_start, *["odd"] * pick.has("safety")]
        kind = pick.one(kinds)
        if kind == "broken":
            pick.about("RESP-6 REQ-7")
            return transport.broken(pick)
        if kind == "not json":
            pick.about("RESP-3")
            return {"rawBody": pick.one(transport.NOT_JSON), "status": pick.mostly(200, 0.1, (204,))}
        if kind == "odd" and is_start and pick.chance(0.4, "ERR-1"):
            return {"status": 307, "headers": {"Location": pick.one(("data:,a", "http://[::1"))}}
        pick.about("RESP-1")
        status = pick.one((*_FINAL_STATUSES, *(*transport.PASSING_STATUSES, *(408, 429) * 2) * 2 * is_start))
        if kind == "odd":
            pick.about("CAP-4")
            return {"status": status, "bytes": ["a", {"hex": pick.one(("ff", "80", "c3"))}, "b"]}
        reply = transport.carried(pick, texts.prose(pick, self.secrets, may_be_cut=True), self.cap)
        if status == 304:
            reply = {}
        if status not in transport.REDIRECTS and pick.chance(0.4, "REDIR-2"):
            reply = transport.with_headers(reply, {"Location": "/elsewhere", "Retry-After": "1"})
        return transport.delayed(pick, self.main, {"status": status} | reply)

    def says(self, fields: dict[str, Any]) -> JsonObject:
        """A 2xx reply with these values at these paths, in the style's envelope."""
        pick = self.pick
        text = values.spell(
            self._document(fields | pick.part(self._envelope)), escaped=pick.chance(0.1, "RESP-4")
        )
        if pick.chance(0.1, "RESP-3"):
            text = f" \t\r\n{text}\n "
        if pick.has("safety") and pick.chance(0.05, "CAP-4"):
            text = "\ufeff" + text
        reply = transport.carried(pick, text, self.cap)
        if status := pick.mostly(None, 0.15, (201, 202, 206, 299), "RESP-1"):
            reply = transport.with_headers(
                {"status": status} | reply, {"Location": "/made", "Retry-After": "9"}
            )
        reply = transport.delayed(pick, self.main, reply, 0.15 * self.calm)
        return reply if self.cap else transport.dripped(pick, reply)

    def _document(self, fields: dict[str, Any]) -> Any:
        if "" in fields:
            return fields[""]
        document: JsonObject = {}
        for path, value in fields.items():
            root, *rest = path.removeprefix(self.main.wrapper).split(".")
            document[root] = values.placed(self.pick, rest, value)
        if self.pick.has("safety") and (depth := self.pick.mostly(0, 0.05, (200, 201, 199), "CAP-3")):
            depth -= 2 if self.main.wrapper else 1
            opener, closer = self.pick.one((("[", "]"), ('{"a":', "}")))
            document["deep"] = Spelled(opener * depth + self.pick.one(("1", '"[{"')) + closer * depth)
        wrapper = self.main.wrapper
        return [document] if wrapper == "0." else {wrapper[:-1]: document} if wrapper else document

    def _envelope(self) -> JsonObject:
        pick, envelope = self.pick, self.main.style.get("errorEnvelope")
        if not envelope or not pick.chance(0.7):
            return {}
        fine = envelope["okValues"] or [ABSENT]
        if not pick.chance(0.3 * self.calm, "ENVELOPE-3 ENVELOPE-4"):
            return {envelope["codePath"]: _respelled(pick, pick.one(fine))}
        codes: tuple[Callable[[], Any], ...] = (
            lambda: values.code(pick),
            lambda: pick.one(_lookalikes(pick.one(fine)), "JSON-3"),
            lambda: pick.one(values.NUMBERS, "JSON-2"),
            lambda: texts.prose(pick, self.secrets, may_be_cut=pick.has("safety")),
        )
        code = pick.one(codes)()
        where = envelope.get("messagePath") or f"{self.main.wrapper}say"
        return {envelope["codePath"]: code, where: self._explanation()}

    def _explanation(self) -> Any:
        if self.pick.chance(0.25):
            return self.pick.one((ABSENT, "", 7, *values.NO_TEXT))
        return texts.prose(self.pick, self.secrets, may_be_cut=self.pick.has("safety"))

    def _job_id(self) -> Any:
        pick = self.pick
        if pick.chance(0.08 * self.calm, "ID-2"):
            return pick.one(NO_IDS)
        if pick.chance(0.25, "ID-1 JSON-1"):
            return pick.one((*values.WHOLE, *values.SPELLINGS[:11]))
        return texts.tainted(pick, pick.one(IDS, "ID-3"), self.secrets, 0.15)

    def _status(self, listed: list[str]) -> Any:
        status = self.pick.one(listed)
        if status[0].isdigit() and self.pick.chance(0.7, "POLL-3"):
            return Spelled(
                status + self.pick.one(("", ".0", "e0")) if status.isdigit() and len(status) < 9 else status
            )
        return status

    def _running(self) -> JsonObject:
        pick, poll = self.pick, self.main.poll
        near: tuple[Any, ...] = (
            "OK",
            "ok ",
            "Error",
            "",
            "o",
            "okay",
            "toString",
            7,
            2**53,
            2.5,
            ABSENT,
            *values.NO_TEXT,
        )
        status = pick.mostly(texts.tainted(pick, "busy", self.secrets, 0.6), 0.55, near, "POLL-3 POLL-4")
        early = {self.main.entry["resultPath"]: "{cdn}/early"} if pick.chance(0.2) else {}
        return self.says({poll["statusPath"]: status} | early)

    def _poll(self, reply: Callable[[], JsonObject]) -> list[JsonObject]:
        pick = self.pick
        faults = (
            pick.maybe(0.35 * self.calm, self._temporary_faults, "RETRY-1") if pick.has("recovery") else None
        )
        return [*(faults or ()), *transport.hops(pick, self.main, 0.12 * self.calm), pick.part(reply)]

    def _temporary_faults(self) -> list[JsonObject]:
        pick = self.pick

        def fault() -> JsonObject:
            if pick.chance(0.2):
                return transport.broken(pick)
            if pick.chance(0.25):
                return {"rawBody": pick.one(transport.NOT_JSON[:5]), "headers": {"Retry-After": "9"}}
            return transport.delayed(pick, self.main, transport.busy_server(pick))

        faults = pick.some(0.5, 3, fault, least=1)
        count = pick.mostly(len(faults), 0.4, (4, 5), "RETRY-5")
        return (faults * count)[:count]

    def _files(self, depth: int) -> Any:
        pick = self.pick
        if depth and pick.chance(0.6 if depth == 2 else 0.2, "RESULT-4"):
            files = pick.some(0.85, 5, lambda: self._files(depth - 1))
            return [[[files]], files[:1]] if pick.chance(0.15) else files
        if pick.chance(0.12, "RESULT-6"):
            return pick.one(("", 7, ABSENT, None, True, {"url": "{cdn}/a.png"}))
        url = pick.one(_URLS[:1] * 6 + _URLS, "MIME-2") % pick.one(_EXTENSIONS, "MIME-1")
        if SHORT_KEY in self.secrets and pick.chance(0.3, "REDACT-1"):
            return pick.one(_DATA_URIS).replace("KEY", SHORT_KEY)
        if self.secrets and pick.chance(0.3):
            return f"{url}?key={texts.echo(pick, self.secrets)}" if "\\" not in str(self.secrets) else url
        return url


def _respelled(pick: Picker, value: Any) -> Any:
    """An equal value."""
    if type(value) is int and value < 2**53 and pick.chance(0.3, "JSON-3"):
        return Spelled(f"{value}{pick.one(('.0', 'e0'))}")
    return dict(reversed(value.items())) if isinstance(value, dict) else value


def _lookalikes(value: Any) -> list[Any]:
    """Values that a loose comparison takes for this one."""
    if isinstance(value, list):
        return [
            [*value, None],
            value[::-1],
            [bool(item) for item in value],
            dict(zip("01", value, strict=False)),
        ]
    if isinstance(value, dict):
        return [value | {"c": None}, {"a": 1}, {"a": True, "b": [0]}, {"a": 1, "b": [False]}, []]
    if type(value) in (int, float):
        return [str(value), bool(value), value + 1, value - 1, None]
    return [0, 1, "", None, False, True, values.spell(value), "OK", []]
