"""What a payload is: by its bytes first, and only then by its label."""

import base64
import re
from urllib.parse import unquote_to_bytes

from ..binary import EXTENSIONS, sniff
from ..core.errors import MediaError
from ..core.results import MediaFile

_DATA_URI = re.compile(r"data:([^,]*?)(;base64)?,", re.IGNORECASE)
_PAGE_OR_JSON = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(?:<(?:!doctype html|html|head|body)|\{\s*["}]|\[\s*[{"\]])', re.IGNORECASE
)


def type_and_extension(verb: str, head: bytes, label: str) -> tuple[str, str]:
    if found := sniff(head):
        return found.mime_type, EXTENSIONS[found.mime_type]
    labelled = label.partition(";")[0].strip().lower()
    if not head:
        raise MediaError("invalid_media", f"{verb}: the file is empty")
    if labelled in ("text/html", "application/json") or (_PAGE_OR_JSON.match(head) and min(head[:512]) >= 9):
        raise MediaError("invalid_media", f"{verb}: the file is a web page or JSON, not media")
    return label if labelled else "application/octet-stream", EXTENSIONS.get(labelled, "bin")


def is_inline(file: MediaFile) -> bool:
    return "data" in file or is_data_uri(file["url"])


def decode_inline(verb: str, file: MediaFile) -> tuple[bytes, str]:
    """Its bytes and its label."""
    if "data" not in file:
        return decode_data_uri(verb, file["url"])
    try:
        return decode_base64(file["data"].encode()), file["mimeType"]
    except ValueError:
        raise MediaError("invalid_media", f"{verb}: a file's base64 does not decode") from None


def is_data_uri(url: str) -> bool:
    return url[:5].lower() == "data:"


def decode_data_uri(verb: str, uri: str) -> tuple[bytes, str]:
    """Its bytes and its label."""
    try:
        if head := _DATA_URI.match(uri):
            data = unquote_to_bytes(uri[head.end() :])
            return decode_base64(data) if head[2] else data, head[1]
    except ValueError:
        pass
    raise MediaError("invalid_media", f"{verb}: a data: URI does not decode")


def decode_base64(text: bytes) -> bytes:
    """Either alphabet, with or without padding and line breaks. Raises ValueError on anything else."""
    digits = text.translate(None, b" \t\r\n").rstrip(b"=")
    return base64.b64decode(digits + b"=" * (-len(digits) % 4), altchars=b"-_", validate=True)
