"""Results to save: their URLs, what is served there, and what is in the folder already."""

import base64
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from mediaconform.fake_server import content

from ...casefile.case import JsonObject
from . import samples, texts, transport
from .picking import Picker
from .scripts import Speaker

_GIF = b"GIF89a\x01\x00\x01\x00"
# fmt: off
_TAILS = (
    "a.png", "a%2fb%2F%7e%41.mp4?sig=a%2Bb+c%3d&x=", "./a/../b", "a?x=1#part", "a//b/", "%2e%2E/a", "a|b^[c]'",
    "a?q='b'|`c`", "a?q='%2f'#b", "a%zz%", "a;b=c,d@e", 'a?"<b>"', "a?",
)
_FIRST_TAILS = (*_TAILS, "a b?c d", "é😀?é")  # the last two are never in a Location
_LABELS = (
    "image/png", None, "application/octet-stream", "audio/L16; rate=24000", "IMAGE/JPEG", "audio/mpeg;a=b", "text/html",
    "Text/HTML; charset=utf-8", "application/json", "APPLICATION/JSON;a=b", "application/json-seq", "image/svg+xml",
    "video/quicktime", "audio/mp4", "image/bmp", "text/plain", "audio/aac", "image/jpg", "constructor", "image/avif",
)
_STARTS = (
    b"raw", b"<!doctype html>", b"<!DOCTYPE HTML", b"<html", b"<HEAD>", b"<Body", b"<htm", b"<!doctype x", b"<p>",
    b'{"a"', b"{}", b'{ \n"', b"{a", b"[{", b'["', b"[ ]", b"[1", b"[[", b"{", b"[\t{", b"x<html", b'"a"', b"{]",
    b"[}",
)
# fmt: on
_EXPIRED = (403, 400, 401, 404, 410)
_NO_FILE = (206, 201, 204, 304, 300, 302, 402, 405, 409, 499)


@dataclass
class Downloads:
    """The routes and options of one call. `files` is the folder's, and so is shared by the calls of a case."""

    pick: Picker
    speaker: Speaker
    files: JsonObject
    options: JsonObject
    routes: list[JsonObject] = field(default_factory=list)
    count: int = 0
    expiries: int = 0
    folder: str = ""

    def choose_options(self) -> None:
        pick = self.pick
        self.folder = pick.mostly("", 0.25, ("new/", "new/a b/é/"), "SAVE-2")
        self.options["outputDir"] = f"{{dir}}/{self.folder}".rstrip("/")
        if cap := pick.mostly(None, 0.25, (len(_GIF), len(_GIF) - 1, 5000, 4999, 1), "FETCH-6"):
            self.options["maxDownloadBytes"] = cap
        allowed: tuple[list[str], ...] = (
            [],
            ["{stranger}"],
            *[["{cdn}", "{stranger}"], ["{stranger}", "{cdn}/"]] * 2,
        )
        if (origins := pick.mostly(None, 0.25, allowed, "GUARD-2")) is not None:
            self.options["allowPrivateOrigins"] = origins

    def block_folder(self) -> None:
        self.files["blocked"] = {"bytes": "a file"}
        self.options["outputDir"] = self.pick.one(("{dir}/blocked", "{dir}/blocked/below"))

    def output(self) -> Any:
        pick = self.pick
        urls = pick.some(0.45, 4, self._url, "SAVE-7", least=1)
        if pick.chance(0.1, "SAVE-5"):
            urls.append(urls[0])
        if not self.expiries and pick.chance(0.01, "SAVE-8"):
            urls += ["nothing"] * (pick.one((1001, 1000)) - len(urls))
        self.count = len(urls)
        return urls[0] if len(urls) == 1 else urls

    def refreshes(self) -> list[JsonObject]:
        """The replies to the polls that expired URLs cause."""
        pick, main = self.pick, self.speaker.main
        replies: list[JsonObject] = []
        while len(replies) < min(self.expiries, 3):
            count = self.count + pick.mostly(0, 0.2, (1, -1))
            urls = [pick.part(self._url) for _ in range(count)]
            status = pick.mostly("ok", 0.2, ("busy", "error", main.poll.get("done", ["ok"])[-1]))
            fields = {main.poll["statusPath"]: status, main.entry["resultPath"]: urls}
            replies.append({"status": 404} if pick.chance(0.1) else self.speaker.says(fields))
        return replies

    def _url(self) -> str:
        pick = self.pick
        if pick.chance(0.07, "GUARD-1"):
            return pick.one(
                ("a.png", "file://{dir}/a.png", "{dir}/a.png", "blob:{cdn}/a", "data", "a/data:,a", "httpx:a")
            )
        if pick.chance(0.17, "FETCH-8"):
            return self._data_uri()
        url = self._served(_FIRST_TAILS, 2)
        secrets = [secret for secret in self.speaker.secrets if "\\" not in secret]
        if secrets and url.startswith("{server}") and pick.chance(0.5, "REDACT-1"):
            url += f"?key={quote(pick.one(secrets))}"
        return url

    def _served(self, tails: tuple[str, ...], hops: int) -> str:
        pick = self.pick
        origin = pick.mostly("cdn", 0.35, ("server", "server", "stranger"), "FETCH-2 GUARD-2")
        start = f"/f{len(self.routes)}/"
        route: JsonObject = {"origin": origin, "path": f"{start}*"}
        self.routes.append(route)
        url = f"{{{origin}}}{start}{pick.mostly(tails[0], 0.6, tails, 'FETCH-1')}"
        faults = pick.maybe(0.25, self._faults, "FETCH-4") or []
        if hops and pick.chance(0.22, "FETCH-1"):
            location = self._served(_TAILS, hops - 1)
            if location.startswith(f"{{{origin}}}") and "/a?" in location and pick.chance(0.8):
                location = location.removeprefix(f"{{{origin}}}")
            last = {"status": pick.one(transport.REDIRECTS), "headers": {"Location": location}}
        elif pick.chance(0.25, "FETCH-5"):
            self.expiries += 1
            last = {"status": pick.one(_EXPIRED), "rawBody": "gone"}
        elif pick.chance(0.07, "FETCH-3"):
            last = {"status": pick.one(_NO_FILE), "rawBody": "GIF89a"}
        else:
            last = pick.part(self._file)
        route["replies"] = [*faults, self._delayed(last)]
        return url

    def _faults(self) -> list[JsonObject]:
        pick = self.pick

        def fault() -> JsonObject:
            if pick.chance(0.35) and "maxDownloadBytes" not in self.options:
                # In real time, the server cannot tell a retry after silence from a library's own resend.
                return transport.broken(pick, cap=2**31, may_be_silent=pick.has("clock"))
            return self._delayed(transport.busy_server(pick))

        faults = pick.some(0.4, 3, fault, least=1)
        count = pick.mostly(len(faults), 0.4, (4, 5))
        return (faults * count)[:count]

    def _delayed(self, reply: JsonObject) -> JsonObject:
        stalls = (1000, 300_000, 599_999, 600_000, 899_999, 900_000)
        stall = (
            self.pick.mostly(0, 0.12, stalls, "FETCH-7")
            if self.pick.has("clock") and "drip" not in reply
            else 0
        )
        return reply | {"stallMs": stall} if stall else reply

    def _file(self) -> JsonObject:
        pick = self.pick
        data = self._bytes()
        reply: JsonObject = {"bytes": samples.described(data)}
        # A small cap could be passed by the packed bytes alone, which is left open.
        if self.options.get("maxDownloadBytes", 5000) > 1000 and pick.chance(0.15, "FETCH-3"):
            reply = {"headers": {"Content-Encoding": "gzip"}, "bytes": {"gzip": reply["bytes"]}}
        if framing := pick.mostly(None, 0.3, ("chunked", "close"), "FETCH-3"):
            reply["framing"] = framing
        if data == _GIF and "maxDownloadBytes" not in self.options:
            reply = transport.dripped(pick, reply)
        label = pick.one(_LABELS, "LABEL-2")
        if label and ";" in label:
            label = texts.tainted(pick, label, self.speaker.secrets, 0.5)
        return transport.with_headers(reply, {"Content-Type": label})

    def _data_uri(self) -> str:
        pick = self.pick
        scheme = pick.mostly("data:", 0.2, ("DATA:", "Data:"))
        label = pick.one([label.replace(" ", "") for label in _LABELS if label and "/" in label], "LABEL-2")
        if self.speaker.secrets and pick.chance(0.4, "REDACT-1"):
            return f"{scheme}a/b;key={quote(pick.one(self.speaker.secrets), safe='')},raw"
        if pick.chance(0.12):
            return scheme + label + pick.one((";base64,!!!!", ";base64", ";base64,QUJD*UJD", ";base64,Q"))
        if pick.chance(0.15):
            return scheme + pick.one(
                (f"{label},a%zz%4", f"{label},a#b%23", ",GIF89a", ";base64,R0lGODlh", f"{label},é")
            )
        data = self._bytes()
        if pick.chance(0.35):
            return f"{scheme}{label},{quote(data, safe='+,;=/')}"
        return f"{scheme}{label};base64,{base64.b64encode(data).decode()}"

    def _bytes(self) -> bytes:
        pick = self.pick
        if pick.chance(0.4, "LABEL-3"):
            start = pick.mostly(b"", 0.4, (b" \t\r\n", b"\xef\xbb\xbf", b"\xef\xbb\xbf\n")) + pick.one(
                _STARTS
            )
            ends = [
                start.ljust(at, b"x") + byte for at in (20, 511, 512) for byte in (b"\x08", b"\x09", b"\0")
            ]
            return pick.mostly(start, 0.4, (*ends, b""))
        if pick.chance(0.3, "LABEL-1"):
            data = samples.sample(pick)
            # A port may decide from the first 4,096 bytes, and a longer tag could hide the type from it.
            return data[:4096] if data.startswith(b"ID3") else data[:5000]
        data = pick.mostly(_GIF, 0.3, (_GIF.ljust(5000, b"\0"), _GIF + b"!", _GIF.ljust(70_000, b"\0")))
        pick.maybe(0.25, lambda: self._occupy(data), "SAVE-5")
        return data

    def _occupy(self, data: bytes) -> None:
        """Put things in the folder under the names that this file would get."""
        stem = f"{self.folder}{self.speaker.main.verb}-{content.sha256(data)[:16]}"
        same, alike = ({"bytes": samples.described(each)} for each in (data, data[:-1] + b"?"))
        things = (
            {"bytes": "other"},
            same,
            alike,
            {"folder": True},
            {"symlink": "nowhere"},
            {"symlink": "twin"},
        )
        taken = self.pick.some(0.5, 3, lambda: self.pick.one(things), least=1)
        taken = [things[3]] * self.pick.mostly(0, 0.1, (97, 98, 99)) + taken
        for number, thing in enumerate(taken, 1):
            self.files[f"{stem}{f'-{number}' if number > 1 else ''}.gif"] = thing
        if things[-1] in taken:
            self.files[f"{self.folder}twin"] = same
