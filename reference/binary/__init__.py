"""The `bytes` capability (specs/bytes.md): what a file is, from its header, and a deterministic PNG encoder.

Nothing here opens a file, or imports more of the engine than its error.
"""

from .dimensions import jpeg_segments
from .endings import is_cut_short
from .formats import EXTENSIONS, SNIFF_BYTES, Bytes, file_type_box_size
from .png import encode_png, insert_text
from .validator import Bounds, MediaInfo, sniff, validate

__all__ = [
    "EXTENSIONS",
    "SNIFF_BYTES",
    "Bounds",
    "Bytes",
    "MediaInfo",
    "encode_png",
    "file_type_box_size",
    "insert_text",
    "is_cut_short",
    "jpeg_segments",
    "sniff",
    "validate",
]
