"""Generated media to take the place of real media: the smallest content that is still of the same type."""

import hashlib

from mediaconform.conformance.judge.traffic import digest
from mediaconform.fake_server import content
from mediaconform.fake_server.content import Content
from mediaconform.reference.binary import SNIFF_BYTES, sniff


def _box(brand: str) -> Content:
    return [{"hex": "00000010"}, f"ftyp{brand}", {"hex": "00000000"}]


_HEADS: dict[str | None, Content] = {
    "image/jpeg": {"hex": "ffd8 ffc0 000b 08 0008 0008 01 011100 ffd9"},
    "image/webp": ["RIFF", {"hex": "38000000"}, "WEBPVP8L", {"hex": "2c000000 2f07c00100"}],
    "image/gif": ["GIF89a", {"hex": "0800 0800 000000 3b"}],
    "image/bmp": [{"pad": "BM", "toLength": 14}, {"hex": "28"}],
    "image/tiff": "II*",
    "image/avif": _box("avif"),
    "image/heic": _box("heic"),
    "video/mp4": _box("isom"),
    "video/quicktime": _box("qt  "),
    "video/webm": [{"hex": "1a45dfa3 87 4282 84"}, "webm"],
    "audio/mp4": _box("M4A "),
    "audio/mpeg": {"hex": "fffb9000"},
    "audio/wav": ["RIFF", {"hex": "38000000"}, "WAVEfmt "],
    "audio/ogg": "OggS",
    "audio/flac": "fLaC",
    "audio/aac": {"hex": "fff15080"},
    "video/x-matroska": [{"hex": "1a45dfa3 8b 4282 88"}, "matroska"],
    "video/x-msvideo": ["RIFF", {"hex": "38000000"}, "AVI "],
    "video/x-ms-asf": {"hex": "3026b275 8e66cf11"},
    "video/x-flv": ["FLV", {"hex": "01"}],
    "video/mpeg": {"hex": "000001ba 44"},
    "video/3gpp": _box("3gp4"),
    "audio/aiff": ["FORM", {"hex": "00000038"}, "AIFF"],
    "audio/amr": "#!AMR\n",
    "audio/x-caf": ["caff", {"hex": "0001"}],
    "audio/x-au": [".snd", {"hex": "0000"}],
    "audio/x-w64": ["riff", {"hex": "2e91cf11"}],
    "audio/ac3": {"hex": "0b77 0000 1440"},
    "audio/x-wavpack": ["wvpk", {"hex": "38000000 1004"}],
    None: "generated",
}


def type_of(data: bytes) -> str | None:
    found = sniff(data)
    return found.mime_type if found else None


class StandIns:
    """The same original gets the same stand-in, and another gets another."""

    def __init__(self) -> None:
        self._by_original: dict[bytes, Content] = {}
        self.by_digest: dict[str, Content] = {}  # as the judge names bytes

    def of(self, original: bytes) -> Content:
        key = hashlib.sha256(original[: 16 * SNIFF_BYTES]).digest()
        if key not in self._by_original:
            made = self._by_original[key] = generated(type_of(original), len(self._by_original))
            self.by_digest[digest(content.whole(made))] = made
        return self._by_original[key]


def generated(mime_type: str | None, number: int) -> Content:
    if mime_type == "image/png":
        return {"png": [5 + number, 7]}
    if mime_type == "image/svg+xml":
        return f'<svg width="{5 + number}" height="7"/>'
    if mime_type == "video/mp2t":
        return {"repeat": {"pad": "G", "toLength": 188}, "times": 4 + number}
    return {"pad": _HEADS[mime_type], "toLength": 64 + number}
