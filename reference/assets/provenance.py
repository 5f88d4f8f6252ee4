"""Says in a PNG where it came from, unless a signature already does: any change would break that."""

import json
import struct
from contextlib import suppress
from dataclasses import dataclass

from ..binary import encode_png, insert_text
from ..binary.jpeg import jpeg_segments
from ..core.errors import MediaError
from .arguments import TOOL_NAME
from .plan import Plan

MAX_PROMPT = 500
_APP11 = 0xEB


@dataclass(frozen=True)
class Stamp:
    keyword: str
    engine: str
    has_prompt: bool

    def __post_init__(self) -> None:
        if not (isinstance(self.keyword, str) and isinstance(self.engine, str)):
            raise MediaError("invalid_argument", "the tEXt keyword and the engine label must be strings")
        if not isinstance(self.has_prompt, bool):
            raise MediaError("invalid_argument", "embed_prompt must be true or false")
        # A bad keyword must not wait for a paid image.
        insert_text(encode_png(1, 1, bytes(3)), self.keyword, "")

    def on(self, png: bytes, plan: Plan) -> bytes:
        facts = {
            "engine": self.engine,
            "model": plan.args["model"],
            "prompt": plan.args["prompt"][:MAX_PROMPT] if self.has_prompt else None,
            "provider": plan.provider.name,
            "seed": plan.params.get("seed"),
            "tool": TOOL_NAME,
        }
        with suppress(MediaError):  # without a whole IHDR there is no place for it
            return insert_text(png, self.keyword, json.dumps(facts, separators=(",", ":")))
        return png


def has_content_credentials(data: bytes, mime_type: str) -> bool:
    """Whether the file has a C2PA manifest. Nothing is verified."""
    if mime_type == "image/jpeg":
        segments = (data[start + 4 : end] for marker, start, end in jpeg_segments(data) if marker == _APP11)
        return any(each.startswith(b"JP") and b"jumb" in each and b"c2pa" in each for each in segments)
    return _in_png(data) if mime_type == "image/png" else _in_webp(data)


def _in_png(data: bytes) -> bool:
    at, name = 8, b""
    while at + 8 <= len(data) and name not in (b"caBX", b"IEND"):
        size, name = struct.unpack_from(">I4s", data, at)
        at += 12 + size  # with its checksum
    return name == b"caBX"


def _in_webp(data: bytes) -> bool:
    at, name = 12, b""
    while at + 8 <= len(data) and name != b"C2PA":
        name, size = struct.unpack_from("<4sI", data, at)
        at += 8 + size + size % 2  # a chunk is padded to an even size
    return name == b"C2PA"
