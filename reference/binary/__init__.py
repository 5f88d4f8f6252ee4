"""The `bytes` capability (specs/bytes.md): what a file is, from its header, and a deterministic PNG encoder."""

from .formats import EXTENSIONS, SNIFF_BYTES
from .png import encode_png, insert_text
from .validator import Bounds, MediaInfo, sniff, validate

__all__ = [
    "EXTENSIONS",
    "SNIFF_BYTES",
    "Bounds",
    "MediaInfo",
    "encode_png",
    "insert_text",
    "sniff",
    "validate",
]
