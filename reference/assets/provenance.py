"""Says in a PNG where it came from, unless a signature already does: any change would break that."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ..binary import encode_png, insert_text, jpeg_segments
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
            "seed": plan.seed,
            "tool": TOOL_NAME,
        }
        with suppress(MediaError):  # without a whole IHDR there is no place for it
            return insert_text(png, self.keyword, json.dumps(facts, separators=(",", ":")))
        return png


def has_content_credentials(data: bytes, mime_type: str) -> bool:
    """Whether the file has a C2PA manifest. Nothing is verified."""
    if mime_type == "image/jpeg":
        return b"c2pa" in data and _in_jpeg(data)
    if mime_type == "image/png":
        return _has_chunk(data, b"caBX", "big")
    return _has_chunk(data, b"C2PA", "little")


def _has_chunk(data: bytes, wanted: bytes, order: Literal["big", "little"]) -> bool:
    """PNG has a chunk's length first and a checksum last. RIFF has its name first, and pads it to be even."""
    is_png = order == "big"
    at, last = 8 if is_png else 12, data.rfind(wanted)
    while at <= last and at + 8 <= len(data):
        first, second = data[at : at + 4], data[at + 4 : at + 8]
        name, length = (second, first) if is_png else (first, second)
        if name == wanted or (is_png and name == b"IEND"):
            return name == wanted
        size = int.from_bytes(length, order)
        at += 8 + size + (4 if is_png else size % 2)
    return False


def _in_jpeg(data: bytes) -> bool:
    segments = (content for marker, content in jpeg_segments(data) if marker == _APP11)
    return any(each.startswith(b"JP") and b"jumb" in each and b"c2pa" in each for each in segments)
