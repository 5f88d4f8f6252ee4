"""The validator beside imagesize on bytes in memory, and beside itself on hostile data ten times the size."""

import io
import random
from collections.abc import Callable
from functools import partial

import imagesize
from PIL import Image
from timing import Comparison, best_seconds, report

from mediaconform.reference.binary import Bounds, sniff, validate

BOUNDS = Bounds({"image/png", "image/jpeg", "image/webp", "image/gif"}, max_bytes=50 << 20, max_edge=16_384)

FORMATS: dict[str, dict[str, object]] = {
    "PNG": {"format": "PNG", "compress_level": 1},
    "JPEG": {"format": "JPEG"},
    "progressive JPEG, 1 MB of metadata": {
        "format": "JPEG",
        "progressive": True,
        "icc_profile": bytes(10**6),
    },
    "WebP VP8": {"format": "WEBP", "method": 0},
    "WebP VP8L": {"format": "WEBP", "method": 0, "lossless": True},
    "WebP VP8X": {"format": "WEBP", "method": 0, "xmp": b"<x/>"},
    "GIF": {"format": "GIF"},
}

HOSTILE: dict[str, Callable[[int], bytes]] = {
    "JPEG fill bytes": lambda size: b"\xff\xd8" + b"\xff" * size,
    "empty JPEG segments": lambda size: b"\xff\xd8" + b"\xff\xe0\x00\x02" * (size // 4),
    "MP4 brands": lambda size: b"\xff\xff\xff\xffftyp" + b"abcd" * (size // 4),
    "XML comments": lambda size: b"<!---->" * (size // 7),
}


def measure() -> list[Comparison]:
    return [
        *(_beside_imagesize(name, edge) for name in FORMATS for edge in (16, 1024)),
        *(_beside_a_tenth(name) for name in HOSTILE),
    ]


def _beside_imagesize(name: str, edge: int) -> Comparison:
    file = io.BytesIO()
    Image.frombytes("L", (edge, edge), random.Random(0).randbytes(edge * edge)).save(file, **FORMATS[name])
    data = file.getvalue()
    ours = partial(validate, data, BOUNDS)
    # Its fastest use: a stream that is already open, and no look at EXIF.
    theirs = partial(imagesize.get, file, exif_rotation=False)
    assert (ours().width, ours().height) == theirs() == (edge, edge)
    seconds = [best_seconds(read, repeats=15, loops=300) for read in (ours, theirs)]
    return Comparison(f"Validate {name}, {edge}x{edge}", seconds[0], "imagesize", seconds[1], goal=2)


def _beside_a_tenth(name: str) -> Comparison:
    """Linear time gives a ratio of 1, quadratic time 0.1, and capped work 10."""
    large, small = (best_seconds(partial(sniff, HOSTILE[name](size))) for size in (50_000_000, 5_000_000))
    return Comparison(f"Sniff 50 MB of {name}", large, "ten times 5 MB", 10 * small, goal=0.5)


if __name__ == "__main__":
    report(measure())
