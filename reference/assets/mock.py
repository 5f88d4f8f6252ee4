"""The offline provider. Its pixels are part of the spec, and must never change."""

import hashlib
from collections.abc import AsyncIterator
from functools import partial

from ..binary import encode_png
from ..safety.credentials import Auth
from .providers import Provider
from .records import Offer, Record

_CELLS = 5
_TOKENS_AN_IMAGE = 1120
_REHEARSAL = "this is the mock's test pattern, not a picture of the prompt"
_SIZES = {"1:1": "256x256", "16:9": "448x252", "9:16": "252x448", "21:9": "588x252"}
_SIZES |= {"4:3": "320x240", "3:4": "240x320", "3:2": "384x256", "2:3": "256x384"}
_ONLY_PNG = {"action": "warn", "warning": "mock_format", "reason": "the mock draws only PNG"}

MOCK = Provider(
    {
        "provider": "mock",
        "modelPrefixes": ["mock"],
        "defaultModel": "mock-image-1",
        "sizes": [{"rule": "exact", "default": "256x256", "maxEdge": 2048, "ratios": _SIZES}],
        "rules": [
            {"setting": "format", "in": ["jpeg", "webp"], **_ONLY_PNG},
            {"setting": "model", "action": "warn", "warning": "rehearsal", "reason": _REHEARSAL},
        ],
    },
    Auth(),
)


async def mock_replies(record: Record) -> AsyncIterator[list[Offer]]:
    prompt, count, width, height = (record.plan.params[key] for key in ("prompt", "n", "width", "height"))
    read, drawn = (len(prompt) + 3) // 4, _TOKENS_AN_IMAGE * count
    record.usage |= {"input_tokens": read, "output_tokens": drawn, "total_tokens": read + drawn}
    record.echoes.append({"mock": True, "width": width, "height": height, "note": _REHEARSAL})
    record.replies = 1
    picture = partial(draw, width, height, prompt, record.plan.params.get("seed", 0))
    yield [Offer(partial(picture, index)) for index in range(count)]


def draw(width: int, height: int, prompt: str, seed: int, index: int) -> bytes:
    """Red runs across and green down, under a grid of blues."""
    digest = hashlib.sha256(f"{prompt}\n{seed}\n{index}".encode()).digest()
    blues = [
        bytes(digest[2 + _CELLS * band + _CELLS * x // width] for x in range(width)) for band in range(_CELLS)
    ]
    row, pixels = bytearray(3 * width), bytearray()
    row[0::3] = bytes((digest[0] + 256 * x // width) % 256 for x in range(width))
    for y in range(height):
        row[1::3] = bytes([(digest[1] + 256 * y // height) % 256]) * width
        row[2::3] = blues[_CELLS * y // height]
        pixels += row
    return encode_png(width, height, pixels)
