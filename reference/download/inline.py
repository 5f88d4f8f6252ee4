"""Media that a reply holds itself, in the spellings that servers use."""

import re
from contextlib import suppress
from io import BytesIO
from urllib.parse import unquote_to_bytes

import pybase64

from ..binary import sniff
from ..core.errors import MediaError
from ..core.results import MediaFile
from .labels import Quote, type_and_extension

_DATA_URI = re.compile(r"data:([^,]*?)(; *base64 *)?,", re.IGNORECASE)
_LAST_DATA_HEAD = re.compile(r"[ \t\r\n]*(?:data:[^,]*;base64,)?(data:)", re.IGNORECASE)
_WHOLE_ESCAPES = re.compile(r".{1,65536}[^%]*", re.DOTALL)
_PADDED_CHUNK = re.compile(rb"[^=]*={0,2}")
_WORDS = re.compile("[A-Za-z ]{1,200}")  # such as "null", which is valid base64 too


def is_inline(file: MediaFile) -> bool:
    return "data" in file or is_data_uri(file.get("url", ""))


def is_data_uri(url: str) -> bool:
    return url[:5].lower() == "data:"


def is_base64_media(text: str) -> bool:
    with suppress(ValueError):
        return len(text) >= 64 and "." not in text and sniff(decode_base64(text.encode())) is not None
    return False


def is_whole_media(text: str, label: str) -> bool:
    """Whether the text at a `base64Path` gives a good file, of a type that its bytes or its label tell."""
    with suppress(MediaError):
        content, label = decode_payload("", text, label)
        return type_and_extension("", BytesIO(content), label, str)[0] != "application/octet-stream"
    return False


def inline_file(verb: str, file_type: str, content: bytes | bytearray, label: str, quote: Quote) -> MediaFile:
    mime_type, _ = type_and_extension(verb, BytesIO(content), label, quote)
    return {"type": file_type, "mimeType": mime_type, "data": pybase64.b64encode_as_string(content)}


def decoded(verb: str, files: list[MediaFile], quote: Quote) -> tuple[list[MediaFile], list[MediaError]]:
    """The good files, with inline media in standard base64, and the errors of the others."""
    good, errors = [], []
    for file in files:
        try:
            if is_inline(file):
                file = inline_file(verb, file["type"], *decode_inline(verb, file), quote)
            good.append(file)
        except MediaError as error:
            errors.append(error)
    return good, errors


def decode_inline(verb: str, file: MediaFile) -> tuple[bytes, str]:
    """Its bytes and its label."""
    if "data" not in file:
        return decode_data_uri(verb, file["url"])
    return decode_payload(verb, file["data"], file["mimeType"])


def decode_payload(verb: str, text: str, label: str = "") -> tuple[bytes, str]:
    if head := _LAST_DATA_HEAD.match(text):  # a gateway may put its own head before the provider's
        return decode_data_uri(verb, text[head.start(1) :])
    with suppress(ValueError):  # hex is valid base64 too, and would decode to noise
        if sniff(content := bytes.fromhex(text)):
            return content, label
    with suppress(ValueError):
        content = decode_base64(text.encode())
        if label or sniff(content) or not _WORDS.fullmatch(text):
            return content, label
    raise MediaError("invalid_media", f"{verb}: a file's base64 does not decode to media")


def decode_data_uri(verb: str, uri: str) -> tuple[bytes, str]:
    with suppress(ValueError):
        if head := _DATA_URI.match(uri):
            payload = uri[head.end() :]
            if head[2]:
                return decode_base64(_unescaped(payload.partition("#")[0])), head[1]
            return _unescaped(payload), head[1]
    raise MediaError("invalid_media", f"{verb}: a data: URI does not decode")


def _unescaped(text: str) -> bytes:
    """In pieces, since Python takes 250 bytes of memory for each escape."""
    return b"".join(unquote_to_bytes(piece[0]) for piece in _WHOLE_ESCAPES.finditer(text))


def decode_base64(text: bytes) -> bytes:
    """Either alphabet, with or without padding and line breaks. Raises ValueError on anything else."""
    digits = text.translate(bytes.maketrans(b"-_", b"+/"), b" \t\r\n").rstrip(b"=")
    padded = digits + b"=" * (-len(digits) % 4)
    if b"=" not in digits:
        return pybase64.b64decode(padded, validate=True)
    content = BytesIO()
    for chunk in _PADDED_CHUNK.finditer(padded):  # a server that streams may encode each chunk by itself
        if len(chunk[0]) % 4:
            raise ValueError("padding is out of place")
        content.write(pybase64.b64decode(chunk[0], validate=True))
    return content.getvalue()
